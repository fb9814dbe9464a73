# The outage story, once it is resolved. `make media` runs this through docs/media/record.
Source docs/media/settings.tape
Set Width 1480
Set Height 760

Hide
Type "docs/media/attach" Enter
Wait+Screen /Resolved on evidence/
Sleep 4s
Show
Sleep 500ms
Screenshot docs/media/incident.png
Sleep 500ms
