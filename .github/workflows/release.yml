name: Release

# A tag such as v1.2.3 makes a draft release. A run by hand only builds.
on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  test:
    uses: ./.github/workflows/test.yml

  windows:
    runs-on: windows-2025
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - name: Install the tools
        run: |
          pip install ".[build]"
          choco install nsis --yes --no-progress
          printf '%s\n' 'C:\Program Files (x86)\NSIS' >>"$GITHUB_PATH"
      - name: Build, and sign if there is a certificate
        env:
          CERTIFICATE: ${{ secrets.WINDOWS_CERTIFICATE }}
          WINDOWS_CERTIFICATE_PASSWORD: ${{ secrets.WINDOWS_CERTIFICATE_PASSWORD }}
          WINDOWS_TIMESTAMP_URL: ${{ vars.WINDOWS_TIMESTAMP_URL }}
        run: |
          if [ -n "$CERTIFICATE" ]; then
            export WINDOWS_CERTIFICATE_FILE="$RUNNER_TEMP\\certificate.pfx"
            base64 --decode <<<"$CERTIFICATE" >"$WINDOWS_CERTIFICATE_FILE"
            kits=("/c/Program Files (x86)/Windows Kits/10/bin"/10.*/x64)
            PATH="$PATH:${kits[-1]}"
          fi
          python packaging/build.py
      - name: Install, self-test and uninstall
        shell: pwsh
        run: |
          $app = "$env:LOCALAPPDATA\Programs\Choicescope"
          $setup = Start-Process (Get-Item dist\*-setup.exe).FullName /S -Wait -PassThru
          if ($setup.ExitCode) { throw "The installer's status was $($setup.ExitCode)." }
          & "$app\choicescope.exe" self-test
          if ($LASTEXITCODE) { throw "The self-test failed." }
          Start-Process "$app\uninstall-choicescope.exe" /S -Wait
          if (Test-Path "$app\_internal") { throw "The uninstaller left files." }
          Expand-Archive (Get-Item dist\*-portable.zip).FullName portable
          portable\Choicescope\choicescope.exe self-test
      - uses: actions/upload-artifact@v5
        with:
          name: windows
          path: dist/Choicescope-*
          if-no-files-found: error

  macos:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: macos-15, chip: aarch64 }
          - { os: macos-15-intel, chip: x86_64 }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    env:
      MACOSX_DEPLOYMENT_TARGET: "12.0"
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      # pip would take the wheels for the runner's macOS, which older ones cannot load.
      - name: Install the wheels for macOS 12
        run: |
          pip install uv
          uv pip install --system --python-platform ${{ matrix.chip }}-apple-darwin \
            --only-binary :all: -r pyproject.toml --extra build
      - name: Unlock the certificate, if there is one
        env:
          CERTIFICATE: ${{ secrets.MACOS_CERTIFICATE }}
          PASSWORD: ${{ secrets.MACOS_CERTIFICATE_PASSWORD }}
        run: |
          [ -n "$CERTIFICATE" ] || exit 0
          chain="$RUNNER_TEMP/signing.keychain-db" key=$(uuidgen)
          base64 --decode <<<"$CERTIFICATE" >"$RUNNER_TEMP/certificate.p12"
          security create-keychain -p "$key" "$chain"
          security set-keychain-settings -t 7200 "$chain"
          security unlock-keychain -p "$key" "$chain"
          security import "$RUNNER_TEMP/certificate.p12" -k "$chain" -P "$PASSWORD" -T /usr/bin/codesign
          security set-key-partition-list -S apple-tool:,apple: -k "$key" "$chain" >/dev/null
          security list-keychains -d user -s "$chain"
      - name: Build, and sign and notarise if there are credentials
        env:
          MACOS_SIGNING_IDENTITY: ${{ secrets.MACOS_SIGNING_IDENTITY }}
          APPLE_ID: ${{ secrets.APPLE_ID }}
          APPLE_TEAM_ID: ${{ secrets.APPLE_TEAM_ID }}
          APPLE_APP_PASSWORD: ${{ secrets.APPLE_APP_PASSWORD }}
        run: python packaging/build.py
      - name: Self-test from the disk image
        run: |
          hdiutil attach dist/*.dmg -nobrowse -mountpoint "$RUNNER_TEMP/image"
          "$RUNNER_TEMP/image/Choicescope.app/Contents/MacOS/choicescope" self-test
      - uses: actions/upload-artifact@v5
        with:
          name: macos-${{ matrix.chip }}
          path: dist/Choicescope-*
          if-no-files-found: error

  linux:
    runs-on: ubuntu-24.04
    container: python:3.11-bookworm # a bundle needs its builder's glibc, or a later one
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - name: Install the tools
        run: |
          python -c "import dev; dev.set_up_qt(); dev.install_system_packages(['xvfb', 'xauth'])"
          pip install ".[build]"
      - run: python packaging/build.py
      - name: Self-test from the archive
        run: |
          mkdir unpacked
          tar -xf dist/*.tar.xz -C unpacked
          xvfb-run -a unpacked/Choicescope/choicescope self-test
      - uses: actions/upload-artifact@v5
        with:
          name: linux
          path: dist/Choicescope-*
          if-no-files-found: error

  attach:
    if: github.ref_type == 'tag'
    needs: [test, windows, macos, linux]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v6
        with:
          merge-multiple: true
      - name: Attach the installers and their checksums
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          cat ./*.sha256 >SHA256SUMS
          rm ./*.sha256
          sha256sum --check SHA256SUMS
          # The pattern matches nothing, and the step fails, if the tag is not the app's version.
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes \
            Choicescope-"${GITHUB_REF_NAME#v}"-* SHA256SUMS
