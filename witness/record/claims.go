package record

import (
	"time"

	"crosscheck/witness"
	"crosscheck/witness/value"
)

// Entries about claims belong to no run, so they outlive pruning.

// Submitted is a text that an agent offers as evidence. Nothing has witnessed it.
type Submitted struct {
	Text   string `json:"text"`
	Source string `json:"source"`
}

// Citation is one piece of a claim's evidence.
type Citation struct {
	ID    witness.EvidenceID `json:"id"`
	Quote string             `json:"quote,omitempty"`
	// Digest is that of the cited entry's payload when the claim was made. It is empty if there was no such entry.
	Digest Digest `json:"digest,omitempty"`
	// Witnessed says that Crosscheck saw it for itself, and that the quote is not from a reply or a log.
	Witnessed bool `json:"witnessed"`
}

// Claim is something that an agent has learned. Its entry's id is its id, and it never changes.
type Claim struct {
	Statement   string               `json:"statement"`
	Scope       string               `json:"scope"`
	Evidence    []Citation           `json:"evidence"`
	Expires     time.Time            `json:"expires,omitzero"`
	DependsOn   []witness.EvidenceID `json:"depends_on,omitempty"`
	Contradicts []witness.EvidenceID `json:"contradicts,omitempty"`
	Supersedes  []witness.EvidenceID `json:"supersedes,omitempty"`
	Revises     witness.EvidenceID   `json:"revises,omitempty"`
	// Check is a check as a scenario writes it, on the observed state of Site.
	Check value.Value `json:"check,omitzero"`
	Site  string      `json:"site,omitempty"`
}

// EvidenceChecked is what was found when a claim's evidence was read again.
type EvidenceChecked struct {
	ClaimID witness.EvidenceID `json:"claim_id"`
	// Missing are citations that are gone or altered, and Misquoted those whose quote does not occur in them.
	Missing   []witness.EvidenceID `json:"missing,omitempty"`
	Misquoted []witness.EvidenceID `json:"misquoted,omitempty"`
}

// Ruling is what an operator does with a claim.
type Ruling string

// The rulings.
const (
	Admit          Ruling = "admit"
	RequestChanges Ruling = "request_changes"
	Reject         Ruling = "reject"
	Withdraw       Ruling = "withdraw"
)

// Reviewed is an operator's ruling. From any other actor it means nothing.
type Reviewed struct {
	ClaimID witness.EvidenceID `json:"claim_id"`
	Ruling  Ruling             `json:"ruling"`
	Note    string             `json:"note,omitempty"`
}

// Lapsed says that a claim's check was seen to fail.
type Lapsed struct {
	ClaimID witness.EvidenceID  `json:"claim_id"`
	Check   witness.CheckResult `json:"check"`
}

// RemarkKind is what a remark is for.
type RemarkKind string

// The kinds of remark.
const (
	RemarkFlag           RemarkKind = "flag"           // an agent asks for a review
	RemarkResponse       RemarkKind = "response"       // an agent answers a review, or suggests one
	RemarkRecommendation RemarkKind = "recommendation" // a model's advice
)

// Remark is advice about a claim. It decides nothing, and its text is untrusted.
type Remark struct {
	ClaimID witness.EvidenceID `json:"claim_id"`
	About   RemarkKind         `json:"about"`
	// Advice is a model's accept, reject or escalate.
	Advice string `json:"advice,omitempty"`
	Text   string `json:"text,omitempty"`
}

// Retrieved says which claims its actor was given.
type Retrieved struct {
	Scope  string               `json:"scope"`
	Task   string               `json:"task,omitempty"`
	Claims []witness.EvidenceID `json:"claims"`
}

// ReviewPolicy is what it takes to admit a claim, and how the ledger is kept. From any actor but an operator it means nothing.
type ReviewPolicy struct {
	Version     int `json:"version"`
	MinEvidence int `json:"min_evidence"`
	// Witnessed says that only witnessed evidence counts.
	Witnessed bool `json:"require_witnessed"`
	// MaxLifeDays is 0 for no limit.
	MaxLifeDays int `json:"max_life_days"`
	// ModelURL is an OpenAI-compatible endpoint that recommends. It is empty for none.
	ModelURL string `json:"model_url"`
	Model    string `json:"model"`
	// RetentionDays is how long a shared box keeps runs, and BackupHours how often it backs up. 0 turns either off.
	RetentionDays int `json:"retention_days"`
	BackupHours   int `json:"backup_hours"`
}

// Drafted is a change that an agent has prepared. It does nothing until an operator activates it.
type Drafted struct {
	// BaseVersion is the policy's version when it was drafted.
	BaseVersion int           `json:"base_version"`
	Policy      *ReviewPolicy `json:"policy,omitempty"`
	Grant       *Grant        `json:"credential,omitempty"`
	Reason      string        `json:"reason,omitempty"`
}

// DraftClosed ends a draft.
type DraftClosed struct {
	DraftID   witness.EvidenceID `json:"draft_id"`
	Activated bool               `json:"activated"`
}

// ClaimKinds lists the kinds of entry about claims.
var ClaimKinds = []Kind{KindClaim, KindEvidenceChecked, KindReviewed, KindLapsed, KindRemark,
	KindRetrieved, KindReviewPolicy, KindDrafted, KindDraftClosed, KindSubmitted}

// The kinds of entry about claims.
const (
	KindSubmitted       Kind = "submitted"
	KindClaim           Kind = "claim"
	KindEvidenceChecked Kind = "evidence_checked"
	KindReviewed        Kind = "reviewed"
	KindLapsed          Kind = "lapsed"
	KindRemark          Kind = "remark"
	KindRetrieved       Kind = "retrieved"
	KindReviewPolicy    Kind = "review_policy"
	KindDrafted         Kind = "drafted"
	KindDraftClosed     Kind = "draft_closed"
)

func (Submitted) Kind() Kind       { return KindSubmitted }
func (Claim) Kind() Kind           { return KindClaim }
func (EvidenceChecked) Kind() Kind { return KindEvidenceChecked }
func (Reviewed) Kind() Kind        { return KindReviewed }
func (Lapsed) Kind() Kind          { return KindLapsed }
func (Remark) Kind() Kind          { return KindRemark }
func (Retrieved) Kind() Kind       { return KindRetrieved }
func (ReviewPolicy) Kind() Kind    { return KindReviewPolicy }
func (Drafted) Kind() Kind         { return KindDrafted }
func (DraftClosed) Kind() Kind     { return KindDraftClosed }
