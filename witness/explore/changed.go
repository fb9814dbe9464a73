package explore

import (
	"cmp"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"crosscheck/witness"
	"crosscheck/witness/value"
)

// ofTheBrowser matches the errors that come of a browser with no person, devices or network.
var ofTheBrowser = regexp.MustCompile(
	`(?i)NotAllowedError|AbortError|SecurityError|NotSupportedError|InvalidStateError|clipboard|permission|` +
		`WebGL|ResizeObserver|Failed to fetch|user gesture|user activation`)

// describe leaves out the origin and the query, which differ from run to run and may hold a secret.
func describe(r witness.Request) string {
	if address, err := url.Parse(r.URL); err == nil {
		r.URL = address.EscapedPath()
	}
	return r.String()
}

// unchanged is the check that a change did not happen. It names the list, since rows move.
func (c change) unchanged() proof {
	path, _, _ := strings.Cut(indexes.ReplaceAllString(c.Path, "\x00"), "\x00")
	return proof{observe: []Reading{c.reading},
		expect: []value.Value{checkThat(c.reading.Name+path, "unchanged", value.Boolean(true))}}
}

// readOnlyWrites accuses a tool that is hinted read-only, and changed data that another tool writes or returns.
func (e *Explorer) readOnlyWrites(t Trace) *accusation {
	c := t.last()
	if !c.tool().Hints.ReadOnly || c.Status != witness.StatusOK || c.hindered() {
		return nil
	}
	changes := e.dataChanges(c)
	// A search or a link changes which rows are in view, and a tool that reads the view then returns others.
	changesView := verbOf(c.Tool) == searches || verbOf(c.Tool) == shows || c.Before.Address != c.After.Address ||
		incidentalWords.in(c.Tool)
	for _, d := range changes {
		written := slices.ContainsFunc(e.tools, func(other *knownTool) bool {
			kind := verbOf(other.Name)
			return slices.Contains(e.written[other.Name], d.reading.Name) && !onlyReads(other.Tool) && kind != shows
		})
		echoes := slices.ContainsFunc(leaves(c.Args), func(arg leaf) bool {
			return mentionsWhole(d.After.String(), arg.value.Plain())
		})
		rowsMoved := d.Reordered || d.Before.IsZero() || d.After.IsZero()
		switch {
		case d.reading.tool() == c.Tool, d.reading.stored() && (!written || d.Path == "" && d.Before.IsZero()):
		case !written && !namedForWriting(c.Tool) && (echoes || c.Args.Len() > 0 && rowsMoved):
		case changesView && !d.reading.stored() && (len(c.writes()) == 0 || !written):
		case d.Reordered, d.reading.stored() && echoes:
		case d.reading.stored() && slices.ContainsFunc(c.Effects.Requests, func(r witness.Request) bool { return !r.Writes() }):
			// It keeps a copy of what it fetched.
		default:
			return accuse(witness.Critical, d.unchanged(), "it is hinted read-only, and yet it %s", d)
		}
	}
	return e.drainsItself(t)
}

// drainsItself accuses a reader whose second call lacks rows that its first returned, and that another tool makes.
func (e *Explorer) drainsItself(t Trace) *accusation {
	c := t.last()
	if len(t.Calls) < 2 || t.Calls[len(t.Calls)-2].Tool != c.Tool || c.Args.Len() > 0 ||
		vocabularyOf("next new unread poll random more sample since").in(c.Tool+" "+c.tool().Description) ||
		isPaged(c.tool(), c.said()) {
		return nil
	}
	made := slices.ContainsFunc(e.tools, func(other *knownTool) bool {
		return verbOf(other.Name) == creates && overlap(objectOf(other.Name), nouns(c.Tool))
	})
	for _, list := range lists(t.Calls[len(t.Calls)-2].said()) {
		if now := at(c.said(), list.path); made && now.Kind() == value.List && now.Len() < list.value.Len() &&
			!incidentalWords.in(c.Tool+list.path) {
			p := proof{saveEarlier: value.ObjectOf(value.Field("first", value.Text("reply"+list.path))),
				expect: []value.Value{checkThat("reply"+list.path, "equals", value.Text("${first}"))}}
			return accuse(witness.Critical, p,
				"it is hinted read-only, and its second call returned %d of the %d rows of its first",
				now.Len(), list.value.Len())
		}
	}
	return nil
}

// refusedYetWrote accuses a call that refused, and changed data that the tool changes when it works.
func (e *Explorer) refusedYetWrote(t Trace) *accusation {
	c := t.last()
	if c.hindered() || c.Sealed || onlyReads(c.tool()) || vocabularyOf("partial partially some").in(c.said().String()) {
		return nil
	}
	controls := e.known(c.Tool).controls
	inWords := c.Status == witness.StatusOK && surelyRefuses.MatchString(c.prose()) &&
		!noticeWords.MatchString(c.prose()) && !c.flagsSuccess() &&
		len(controls) > 0 && !slices.ContainsFunc(controls, func(control Trace) bool { return c.repliesLike(control.last()) })
	if c.Status != witness.StatusError && !inWords {
		return nil
	}
	for _, d := range e.dataChanges(c) {
		// State that shows the refusal is an error banner by another name.
		records := mayRefuse.MatchString(d.After.String()) || c.Message != "" && mentions(d.After.String(), c.Message)
		if records || d.reading.stored() &&
			(!slices.Contains(e.written[c.Tool], d.reading.Name) || d.Path == "" && d.Before.IsZero()) ||
			vocabularyOf("draft form input field fail failure failed try wrong lock locked").in(d.place()) {
			continue
		}
		p := d.unchanged()
		if p.mayRefuse = inWords; !inWords {
			p.status = witness.StatusError
		}
		return accuse(witness.Warning, p, "it refused, and yet it %s", d)
	}
	for _, p := range e.pageChanges(c) {
		for _, marker := range markersIn(c.Args) {
			if p.Kind == witness.Added && p.Role == "row" && mentions(p.After, marker) &&
				!mayRefuse.MatchString(p.After) && !inWords {
				shown := pageRows(cmp.Or(p.Selector, "body"))
				return accuse(witness.Warning,
					proof{status: witness.StatusError, observe: []Reading{shown}, expect: []value.Value{lacks(shown, marker)}},
					"it refused, and yet the page has the new row %q", p.After)
			}
		}
	}
	return nil
}
