package record

// The kinds of entry. They are stored, so they never change.
const (
	KindRunStarted     Kind = "run_started"
	KindRunEnded       Kind = "run_ended"
	KindToolsListed    Kind = "tools_listed"
	KindToolAllowed    Kind = "tool_allowed"
	KindToolDistrusted Kind = "tool_distrusted"
	KindObserved       Kind = "observed"
	KindCallStarted    Kind = "call_started"
	KindCallSent       Kind = "call_sent"
	KindObserverCalled Kind = "observer_called"
	KindCallAwaited    Kind = "call_awaited"
	KindCallEnded      Kind = "call_ended"
	KindCallAmended    Kind = "call_amended"
	KindPageShown      Kind = "page_shown"
	KindRequestOpened  Kind = "request_opened"
	KindRequestViewed  Kind = "request_viewed"
	KindRequestClosed  Kind = "request_closed"
	KindChecked        Kind = "checked"
	KindNoted          Kind = "noted"
	KindPresent        Kind = "present"
	KindAgentActed     Kind = "agent_acted"
	KindContract       Kind = "contract"
	KindPerformed      Kind = "performed"
	KindCaption        Kind = "caption"
)

func (RunStarted) Kind() Kind     { return KindRunStarted }
func (RunEnded) Kind() Kind       { return KindRunEnded }
func (ToolsListed) Kind() Kind    { return KindToolsListed }
func (ToolAllowed) Kind() Kind    { return KindToolAllowed }
func (ToolDistrusted) Kind() Kind { return KindToolDistrusted }
func (Observed) Kind() Kind       { return KindObserved }
func (CallStarted) Kind() Kind    { return KindCallStarted }
func (CallSent) Kind() Kind       { return KindCallSent }
func (CallAwaited) Kind() Kind    { return KindCallAwaited }
func (CallEnded) Kind() Kind      { return KindCallEnded }
func (CallAmended) Kind() Kind    { return KindCallAmended }
func (PageShown) Kind() Kind      { return KindPageShown }
func (RequestOpened) Kind() Kind  { return KindRequestOpened }
func (RequestViewed) Kind() Kind  { return KindRequestViewed }
func (RequestClosed) Kind() Kind  { return KindRequestClosed }
func (Checked) Kind() Kind        { return KindChecked }
func (Noted) Kind() Kind          { return KindNoted }
func (Present) Kind() Kind        { return KindPresent }
func (Caption) Kind() Kind        { return KindCaption }
func (ObserverCalled) Kind() Kind { return KindObserverCalled }
func (AgentActed) Kind() Kind     { return KindAgentActed }
func (Contract) Kind() Kind       { return KindContract }
func (Performed) Kind() Kind      { return KindPerformed }
