; The per-user installer. installers.py defines the names in ${...}.
Target ${TARGET}
RequestExecutionLevel user
ManifestDPIAware true
SetCompressor /SOLID lzma
SetCompressorDictSize 64  ; MB: enough to store once the modules that both programs hold
AllowSkipFiles off

!include LogicLib.nsh
!include MUI2.nsh
!include WinVer.nsh

!define APP "$INSTDIR\choicescope-app.exe"
!define ENTRY "Software\Microsoft\Windows\CurrentVersion\Uninstall\Choicescope"
!define TYPE "Choicescope.Project"

Name "Choicescope"
OutFile "${OUT}"
BrandingText "Choicescope ${VERSION}"
InstallDir "$LOCALAPPDATA\Programs\Choicescope"
InstallDirRegKey HKCU "${ENTRY}" InstallLocation

VIProductVersion "${VERSION}.0"
VIAddVersionKey ProductName "Choicescope"
VIAddVersionKey FileDescription "Choicescope installer"
VIAddVersionKey FileVersion "${VERSION}"
VIAddVersionKey LegalCopyright "Free software under the MIT licence"

!define MUI_ICON "${ICON}"
!define MUI_UNICON "${ICON}"
!define MUI_DIRECTORYPAGE_TEXT_TOP "Choicescope will be installed for you alone, in the folder \
    below. It needs no administrator and no internet."
!define MUI_FINISHPAGE_RUN "${APP}"
!define MUI_UNCONFIRMPAGE_TEXT_TOP "Choicescope will be removed. Your projects, data and exports \
    stay where they are."
!insertmacro MUI_PAGE_DIRECTORY
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

!macro Refuse STATUS TEXT
    MessageBox MB_OK|MB_ICONSTOP "${TEXT}" /SD IDOK
    SetErrorLevel ${STATUS}
    Quit
!macroend

; Windows lets nobody write to a program that is running.
!macro NeedClosed PROGRAM
    ${DoWhile} ${FileExists} "$INSTDIR\${PROGRAM}"
        ClearErrors
        FileOpen $0 "$INSTDIR\${PROGRAM}" a
        ${IfNot} ${Errors}
            FileClose $0
            ${Break}
        ${EndIf}
        ${If} ${Cmd} `MessageBox MB_RETRYCANCEL|MB_ICONEXCLAMATION \
                "Choicescope is open. Save your work, close it, and retry." /SD IDCANCEL IDCANCEL`
            SetErrorLevel 3
            Quit
        ${EndIf}
    ${Loop}
!macroend

!macro AnnounceFileTypes
    System::Call "shell32::SHChangeNotify(i 0x08000000, i 0, p 0, p 0)"  ; SHCNE_ASSOCCHANGED
!macroend

Function .onInit
    ${IfNot} ${AtLeastWin10}
        !insertmacro Refuse 4 "Choicescope needs Windows 10 or later."
    ${EndIf}
FunctionEnd

Section
    !insertmacro NeedClosed choicescope-app.exe
    !insertmacro NeedClosed choicescope.exe
    ClearErrors
    CreateDirectory "$INSTDIR"
    GetTempFileName $0 "$INSTDIR"
    ${If} ${Errors}
        !insertmacro Refuse 5 "$INSTDIR cannot be written to. Choose a folder of your own."
    ${EndIf}
    Delete $0

    ; An upgrade: the old version's uninstaller knows its files, of which none may linger.
    ${If} ${FileExists} "$INSTDIR\uninstall-choicescope.exe"
        DetailPrint "Removing the earlier version"
        ExecWait '"$INSTDIR\uninstall-choicescope.exe" /S _?=$INSTDIR'
    ${EndIf}

    ; First, so that an install which is cut short can still be removed.
    SetOutPath "$INSTDIR"
    WriteUninstaller "$INSTDIR\uninstall-choicescope.exe"
    File /r "${BUNDLE}\*"

    SetOutPath "$DOCUMENTS"  ; the shortcut's working folder, where file dialogs start
    CreateShortcut "$SMPROGRAMS\Choicescope.lnk" "${APP}"
    WriteRegStr HKCU "Software\Classes\.choicescope" "" "${TYPE}"
    WriteRegStr HKCU "Software\Classes\${TYPE}" "" "Choicescope project"
    WriteRegStr HKCU "Software\Classes\${TYPE}\DefaultIcon" "" "${APP},0"
    WriteRegStr HKCU "Software\Classes\${TYPE}\shell\open\command" "" '"${APP}" "%1"'
    !insertmacro AnnounceFileTypes

    WriteRegStr HKCU "${ENTRY}" DisplayName "Choicescope"
    WriteRegStr HKCU "${ENTRY}" DisplayVersion "${VERSION}"
    WriteRegStr HKCU "${ENTRY}" DisplayIcon "${APP},0"
    WriteRegStr HKCU "${ENTRY}" InstallLocation "$INSTDIR"
    WriteRegStr HKCU "${ENTRY}" UninstallString '"$INSTDIR\uninstall-choicescope.exe"'
    WriteRegStr HKCU "${ENTRY}" QuietUninstallString '"$INSTDIR\uninstall-choicescope.exe" /S'
    WriteRegDWORD HKCU "${ENTRY}" EstimatedSize ${KILOBYTES}
    WriteRegDWORD HKCU "${ENTRY}" NoModify 1
    WriteRegDWORD HKCU "${ENTRY}" NoRepair 1
SectionEnd

Section Uninstall
    !insertmacro NeedClosed choicescope-app.exe
    !insertmacro NeedClosed choicescope.exe
    !include "${REMOVALS}"
    Delete "$INSTDIR\uninstall-choicescope.exe"
    RMDir "$INSTDIR"

    ; The shortcut and the keys stay if they belong to another copy, which is still there.
    ReadRegStr $0 HKCU "${ENTRY}" InstallLocation
    ${IfNot} ${FileExists} "$0\choicescope-app.exe"
        Delete "$SMPROGRAMS\Choicescope.lnk"
        DeleteRegKey HKCU "Software\Classes\${TYPE}"
        ReadRegStr $0 HKCU "Software\Classes\.choicescope" ""
        ${If} $0 == "${TYPE}"
            DeleteRegKey HKCU "Software\Classes\.choicescope"
        ${EndIf}
        DeleteRegKey HKCU "${ENTRY}"
        !insertmacro AnnounceFileTypes
    ${EndIf}
SectionEnd
