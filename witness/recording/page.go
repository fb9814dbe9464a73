package recording

import (
	"cmp"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"crosscheck/witness"
	"crosscheck/witness/check"
	"crosscheck/witness/judge"
	"crosscheck/witness/value"
)

// A step is offered checks on this many parts of the page, of which the first few are ticked.
const partsOffered, partsTicked = 6, 3

const anyDialog = "dialog[open], [role=dialog], [role=alertdialog]"

// ariaStates has the attribute and value behind each state that a page change names.
var ariaStates = map[string][2]string{
	"pressed": {"aria-pressed", "true"}, "not pressed": {"aria-pressed", "false"},
	"selected": {"aria-selected", "true"}, "not selected": {"aria-selected", "false"},
	"expanded": {"aria-expanded", "true"}, "collapsed": {"aria-expanded", "false"},
}

// part is a page change, with the observer that shows it.
type part struct {
	witness.PageChange
	declaration value.Value
	// later are the changes of the calls after its own.
	later []witness.PageChange
}

func (p part) isLast() bool { return len(p.later) == 0 }

// lasted reports whether a text stayed until a later call took it away, as a toast does not.
func (p part) lasted(text string) bool {
	return p.Role != "alert" && p.Selector != "body" && slices.ContainsFunc(p.later, func(c witness.PageChange) bool {
		return c.Role == "address" || c.Selector == p.Selector && strings.Contains(c.Before, text) ||
			c.Kind == witness.Removed && strings.Contains(c.Before, text)
	})
}

// partsOf lists a call's page changes, one for each element, the most telling first.
func partsOf(call judge.Call) (parts []part) {
	rank := func(c witness.PageChange) (n int) {
		for _, weak := range []bool{askedIn(leaves("", "", call.Arguments), c.After+" "+c.Before) == "",
			c.After == "", strings.Contains(c.Selector, ":nth-")} {
			if n *= 2; weak {
				n++
			}
		}
		return n
	}
	for _, c := range slices.SortedStableFunc(slices.Values(call.Effects.Page), func(a, b witness.PageChange) int {
		return rank(a) - rank(b)
	}) {
		if !isReadable(c) {
			continue
		}
		if c.Role == "dialog" && c.Kind == witness.Added {
			c.Selector, c.Name = anyDialog, "dialog" // what holds a dialog is mostly the whole page
		}
		declaration := value.ObjectOf(value.Field("dom", value.Text(c.Selector)))
		if state, isState := ariaStates[c.After]; isState && c.Kind == witness.Changed {
			declaration = declaration.With("attr", value.Text(state[0]))
		}
		if len(parts) < partsOffered && !slices.ContainsFunc(parts, func(p part) bool {
			return value.Equal(p.declaration, declaration)
		}) {
			parts = append(parts, part{PageChange: c, declaration: declaration})
		}
	}
	return parts
}

// isReadable reports whether a dom observer shows a change. It reads no label, and not whether a control is disabled.
func isReadable(c witness.PageChange) bool {
	relabelled := c.Kind == witness.Changed && c.Name == "" &&
		slices.Contains([]string{"field", "select", "checkbox", "radio", "slider"}, c.Role)
	disabled := strings.HasSuffix(c.Before, "disabled") || strings.HasSuffix(c.After, "disabled")
	return c.Selector != "" && c.Role != "address" && c.Role != "title" && c.After != "(hidden)" && !relabelled && !disabled
}

// askedIn returns the longest text among some arguments that shows in a text.
func askedIn(arguments []leaf, text string) (found string) {
	for _, l := range arguments {
		if asked := l.Str(); len(asked) > max(len(found), 1) && strings.Contains(text, asked) {
			found = asked
		}
	}
	return found
}

var (
	selectorName = regexp.MustCompile(`[#."]([\w-]+)`)
	styleClass   = regexp.MustCompile(
		`^\.(\w\w?|text|flex|grid|font|gap|space|items|justify|min|max|rounded|border|relative|absolute)(-|$)`)
)

// name is what a person would call the part, or else the last name in its selector.
func (p part) name() string {
	const mostWords = 3
	name := p.Role
	for _, found := range selectorName.FindAllStringSubmatch(p.Selector, -1) {
		if !styleClass.MatchString(found[0]) {
			name = found[1]
		}
	}
	// A row's or a section's name is its own, and the selector finds what holds it.
	isInside := p.Role == "row" || p.Role == "section"
	if label := words(p.Name); !isInside && len(label) > 0 && len(label) <= mostWords &&
		!hasDigit.MatchString(p.Name) && strings.ContainsAny(p.Selector, " .") {
		name = p.Name
	}
	return identifier(name)
}

// checkPage proposes checks on what a step was seen to do to the page.
func (r *recorder) checkPage(call numbered, later []witness.PageChange) {
	r.checkAddress(call)
	ticked := 0
	for _, p := range partsOf(call.Call) {
		i := slices.IndexFunc(r.Sources, func(s Source) bool { return !s.Own && value.Equal(s.Declaration, p.declaration) })
		// Among the rows of other runs, a position names another row.
		if i < 0 || r.isSecret(p.Name, value.Text(p.After)) || r.pageShared && strings.Contains(p.Selector, ":nth-") {
			continue
		}
		from := len(r.items)
		p.later = later
		r.checkPart(scope{r.Sources[i], call.step}, call, p)
		added := r.items[from:]
		if slices.ContainsFunc(added, func(item Item) bool { return item.On }) {
			ticked++
		}
		for j := range added {
			added[j].On = added[j].On && ticked <= partsTicked
		}
	}
}

func (r *recorder) checkAddress(call numbered) {
	i := slices.IndexFunc(call.Effects.Page, func(c witness.PageChange) bool { return c.Role == "address" && c.Frame == "" })
	if i < 0 {
		return
	}
	in, moved := scope{Source{Name: check.PageRoot}, call.step}, call.Effects.Page[i]
	was, _ := url.Parse(moved.Before)
	now, _ := url.Parse(moved.After)
	if was == nil || now == nil {
		return
	}
	place := now.EscapedPath()
	if was.Path == now.Path {
		place = cmp.Or(now.EscapedFragment(), now.RawQuery)
	}
	if place = firstDigit.Split(place, 2)[0]; len(place) > 1 && !r.isSecret("", value.Text(moved.After)) &&
		!r.holdsVariable(place) {
		r.add(in.changing(), "page.url", check.Contains, value.Text(literal(place)), "")
	}
}

var (
	hasDigit = regexp.MustCompile(`\d`)
	// firstDigit finds the first piece of an address that may be an id or a date.
	firstDigit = regexp.MustCompile(`[\w-]*\d`)
	oneAmount  = regexp.MustCompile(`^[^\d(-]*(\d+(?:\.\d\d)?)\D*$`)
	// fleeting finds what will read otherwise in a rerun: a time, a date, or a number as long as an id.
	fleeting = regexp.MustCompile(
		`(?i)\d:\d\d|\d{4}|#\d|\d ?ms\b|\b(ago|today|tomorrow|yesterday|(mon|tue|wed|thu|fri|sat|sun)|` +
			`(mon|tues|wednes|thurs|fri|satur|sun)day|jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(tember)?|oct(ober)?|nov(ember)?|dec(ember)?)\b`)
	plainWords = regexp.MustCompile(`^[\pL\pN -]+$`)
)

// checkPart proposes the check for one part. A page change also spells out pictures and labels, which an observer does
// not read, so its text is trusted only where the observer shows it now, or it is surely plain text.
func (r *recorder) checkPart(in scope, call numbered, p part) {
	shown, steady := in.Now.Value, !in.moves(in.Name)
	switch {
	case in.is("attr"):
		r.checkControl(in, p, value.Text(ariaStates[p.After][1]))
	case p.Kind == witness.Changed && shown.Kind() == value.Bool:
		r.checkControl(in, p, value.Boolean(p.After == "checked"))
	case p.Kind == witness.Changed && steady:
		r.checkText(in, call, p)
	case p.Kind == witness.Added && (steady || p.isLast()):
		r.checkAdded(in, call, p)
	case !steady || p.Role == "image" || p.Frame != "" && !p.isLast() || r.pageShared && p.Kind == witness.Reordered:
	case p.Kind == witness.Removed && r.checkGone(in, p):
	case isPlainText(p) || len(words(p.Before)) > 1:
		r.add(in.item(!r.pageShared), in.Name, check.Changed, value.Boolean(true), "")
	}
}

func isPlainText(p part) bool {
	return p.Frame == "" && slices.Contains([]string{"text", "heading", "alert"}, p.Role)
}

func (r *recorder) checkControl(in scope, p part, state value.Value) {
	if p.lasted(p.After) || value.Equal(in.Now.Value, state) {
		r.add(in.item(true), in.Name, check.Equals, state, "")
		r.guard(in, in.Name, value.Text(""), state)
	}
}

func (r *recorder) checkText(in scope, call numbered, p part) {
	shown := in.Now.Value.Str()
	if p.Role == "select" && p.isLast() && shown != "" {
		p.After = shown // the option's value, where the change has its label
	}
	if !strings.Contains(shown, p.After) && (!p.lasted(p.After) || !isPlainText(p) && p.Role != "field") {
		return
	}
	if wanted, isOwn := r.ownText(p.After); isOwn {
		r.add(in.changing(), in.Name, check.Contains, wanted, "")
		return
	}
	asked := r.wasAsked(p.Name, value.Text(p.After)) || holds(leaves("", "", call.Arguments), value.ParseOrText(p.After))
	wanted := r.repeatable("", value.Text(p.After))
	switch {
	case r.pageShared && r.isCounter(in.Source, p):
		r.counters[in.Name] = true
		r.add(in.item(adds(call.Call) || r.restores[in.step] != nil), in.Name, check.ChangedBy,
			difference(amountIn(p.Before), amountIn(p.After)), "")
	case r.pageShared && !asked:
		if !wanted.IsZero() && p.After != "" {
			r.add(in.item(false), in.Name, check.Contains, wanted, "a rerun may start from other state")
		}
	case wanted.IsZero() || !asked && fleeting.MatchString(p.After):
		r.add(in.item(!r.pageShared), in.Name, check.Changed, value.Boolean(true), "")
	case r.isWholeText(in.Source):
		r.add(in.item(true), in.Name, check.Equals, wanted, "")
		r.guard(in, in.Name, value.Text(p.Before), value.Text(p.After))
	case p.After != "" && !r.pageShared:
		r.add(in.changing(), in.Name, check.Contains, wanted, "")
	}
}

func pageChanges(calls []judge.Call) (changes []witness.PageChange) {
	for _, call := range calls {
		changes = append(changes, call.Effects.Page...)
	}
	return changes
}

// changesAt lists the session's changes to the element that a source reads.
func (r *recorder) changesAt(source Source) []witness.PageChange {
	return slices.DeleteFunc(pageChanges(r.Calls), func(c witness.PageChange) bool {
		return c.Selector != source.Declaration.Get("dom").Str()
	})
}

// isWholeText reports whether what changed in an element is all of its text.
func (r *recorder) isWholeText(source Source) bool {
	changes := r.changesAt(source)
	last := changes[len(changes)-1]
	return last.After == source.Now.Value.Str() || last.Role == "select" || last.Role == "field"
}

// isCounter reports whether an element only ever showed one amount, which no call set.
func (r *recorder) isCounter(source Source, p part) bool {
	return p.Role != "field" && oneAmount.MatchString(source.Now.Value.Str()) &&
		!slices.ContainsFunc(r.changesAt(source), func(c witness.PageChange) bool {
			_, isOwn := r.ownText(c.After)
			return isOwn || c.Kind != witness.Changed || amountIn(c.Before).IsZero() || amountIn(c.After).IsZero() ||
				fleeting.MatchString(c.After) ||
				slices.ContainsFunc(r.Calls, func(call judge.Call) bool {
					return !adds(call) && argumentFor(call, amountIn(c.After)) != ""
				})
		})
}

func amountIn(text string) (amount value.Value) {
	if found := oneAmount.FindStringSubmatch(text); found != nil {
		amount, _ = value.Num(found[1]) // absent for such as 007
	}
	return amount
}

// ownText returns the variable that shows in a text, as a check would have it.
func (r *recorder) ownText(text string) (value.Value, bool) {
	for _, v := range slices.Backward(r.variables) {
		switch {
		case v.Kind() != value.String || !v.text && len(v.Str()) < distinctLength || !strings.Contains(text, v.Str()):
		case v.undeclared:
			return value.Text(literal(v.Str())), true
		default:
			return value.Text(v.written), true
		}
	}
	return value.Value{}, false
}

func (r *recorder) checkAdded(in scope, call numbered, p part) {
	shown := in.Now.Value.Str()
	asked := askedIn(leaves("", "", call.Arguments), p.After)
	phrase := steadyPhrase(p.After, func(run string) bool {
		return strings.Contains(shown, run) || isPlainText(p) && run == p.After && p.lasted(run)
	})
	if asked != "" && (strings.Contains(shown, asked) || (isPlainText(p) || p.Role == "row") && p.lasted(asked)) {
		phrase = asked
	}
	wanted, isOwn := r.ownText(p.After)
	switch {
	case in.moves(in.Name):
		// Beside a clock a change shows nothing, so the text must be there only once.
		if !r.pageShared && !isOwn && phrase != "" && strings.Count(shown, phrase) == 1 && !r.isSecret("", value.Text(phrase)) {
			r.add(in.item(true), in.Name, check.Contains, value.Text(literal(phrase)), "")
		}
	case isOwn && (p.lasted(p.After) || r.holdsVariable(shown)):
		r.add(in.changing(), in.Name, check.Contains, wanted, "")
	case phrase == "" || r.isSecret("", value.Text(phrase)) || r.holdsVariable(phrase):
		if p.lasted(p.After) && p.Frame == "" && len(words(p.After)) > 1 && p.Role != "image" {
			r.add(in.item(!r.pageShared), in.Name, check.Changed, value.Boolean(true), "")
		}
	case !r.pageShared || !reachesBackend(call.Call) || adds(call.Call):
		r.add(in.changing(), in.Name, check.Contains, value.Text(literal(phrase)), "")
	case plainWords.MatchString(phrase):
		r.add(in.changing(), in.Name, check.Contains, value.Text(phrase), "")
		all := r.asList(in)
		r.add(all.given(), showing(all.Name, phrase), check.Absent, value.Boolean(true), needsReset)
	}
}

// steadyPhrase returns the first longest run of a text's words that a rerun will show too, and that fits.
func steadyPhrase(text string, fits func(string) bool) (best string) {
	const mostWords, wordsRead = 6, 60
	all, longest := strings.Fields(text), 0
	for start := range all[:min(len(all), wordsRead)] {
		for end := start + longest + 1; end <= min(len(all), start+mostWords); end++ {
			run := strings.Join(all[start:end], " ")
			if len(run) > 2 && !hasDigit.MatchString(run) && !fleeting.MatchString(run) &&
				!strings.HasSuffix(run, "…") && fits(run) {
				best, longest = run, end-start
			}
		}
	}
	return best
}

// checkGone checks that a row which some call named was there, and has gone.
func (r *recorder) checkGone(in scope, p part) bool {
	text := askedIn(r.asked, p.Before)
	if !plainWords.MatchString(text) || strings.Contains(in.Now.Value.Str(), text) || !p.isLast() && in.Now.Value.IsZero() {
		return false
	}
	if own, isOwn := r.ownText(text); isOwn {
		text = own.Str()
	}
	all := r.asList(in)
	r.add(all.changing(), showing(all.Name, text), check.Absent, value.Boolean(true), "")
	return true
}

// asList returns the same element as a list of one, since only a filter can say that a text is not there.
func (r *recorder) asList(in scope) scope {
	declaration := value.ObjectOf(value.Field("dom_all", in.Declaration.Get("dom")))
	i := slices.IndexFunc(r.Sources, func(s Source) bool { return value.Equal(s.Declaration, declaration) })
	if i < 0 {
		i = len(r.Sources)
		r.Sources = append(r.Sources, Source{Name: unusedName(in.Name+"_all", r.nameIsTaken), Declaration: declaration})
	}
	return scope{r.Sources[i], in.step}
}

func showing(list, text string) string { return list + `[?search(@, "` + text + `")]` }
