Set FontFamily "DejaVu Sans Mono"
Set FontSize 14
Set Padding 8
Set Framerate 5
Set CursorBlink false
Set WaitTimeout 180s
