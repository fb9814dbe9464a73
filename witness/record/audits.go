package record

import "crosscheck/witness/audit"

// KindAudited is the kind of an audit's report.
const KindAudited Kind = "audited"

// Audited is an audit's report. It follows the end of its run.
type Audited struct {
	Report audit.Report `json:"report"`
}

func (Audited) Kind() Kind { return KindAudited }
