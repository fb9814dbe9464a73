# The store story. `make media` runs this through docs/media/record, which sits at the console.
Source docs/media/settings.tape
Set Width 940
Set Height 530

Hide
Type "docs/media/attach" Enter
Wait+Screen /about to shop/
Show
Wait+Screen /Caught: the tool said/
Sleep 500ms
Screenshot docs/media/false-success.png
Wait+Screen /press Enter to approve/
Sleep 500ms
Screenshot docs/media/approval.png
Wait+Screen /One approval, one order/
Sleep 4s
