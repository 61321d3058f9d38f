#!/bin/sh
# Put this copy of Choicescope in your applications menu, and have it open .choicescope files.
# Run it again after moving the folder. With --remove, it takes all that away.
set -eu
here=$(dirname "$(readlink -f "$0")")
data=${XDG_DATA_HOME:-$HOME/.local/share}
entry=$data/applications/choicescope.desktop
icon=$data/icons/hicolor/scalable/apps/choicescope.svg
type=$data/mime/packages/choicescope.xml

case ${1:-} in
--remove)
    rm -f "$entry" "$icon" "$type"
    echo "Choicescope is no longer in your menu."
    ;;
"")
    install -D -m 644 "$here/choicescope.svg" "$icon"
    install -D -m 644 "$here/choicescope.xml" "$type"
    mkdir -p "$data/applications"
    # A desktop entry escapes twice: once inside the quotes, and once as any string.
    folder=$(printf %s "$here" | sed -e 's/["`$\\]/\\&/g' -e 's/\\/\\\\/g' -e 's/%/%%/g')
    {
        grep -v '^Exec=' "$here/choicescope.desktop"
        printf 'Exec="%s/choicescope-app" %%F\n' "$folder"
    } >"$entry"
    echo "Choicescope is in your menu."
    ;;
*)
    echo "Usage: $0 [--remove]" >&2
    exit 2
    ;;
esac
update-mime-database "$data/mime" 2>/dev/null || true
update-desktop-database "$data/applications" 2>/dev/null || true
