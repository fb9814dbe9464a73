package explore

import (
	"regexp"
	"slices"
	"strings"

	"crosscheck/witness"
	"crosscheck/witness/value"
)

// refusalPattern has the usual words of a refusal, for a scenario.
const refusalPattern = `(?i)\b(no|not|nothing|cannot|unknown|already|empty)\b`

var (
	// mayRefuse is wide, since its only use is to spare a tool.
	mayRefuse = regexp.MustCompile(refusalPattern +
		`|n['’]t\b|\b(none|unable|fail\w*|error|invalid|missing|sorry|must|denied|refused|rejected|` +
		`unavailable|insufficient|required|please|only|exceeds?|too|full|unchanged|ignored|skipped|out of|sold out|try again|wrong|problem|unrecogni[sz]ed|unsupported|expired)\b`)
	mayPostpone = regexp.MustCompile(
		`(?i)\b(queued?|pending|will|later|offline|retry\w*|locally|are you sure|would|dry|awaiting|` +
			`moderation|for review|processing|soon|shortly|to confirm|(been|was) requested)\b`)
	// surelyRefuses is narrow, since it is used to accuse.
	surelyRefuses = regexp.MustCompile(
		`(?i)^(sorry|cannot|can't|could not|couldn't|unable|failed|no such|there is no|not enough|` +
			`insufficient|invalid|unknown)\b|^[^.;,]*\b(not found|does not exist|out of stock)\b`)

	messageKeys = vocabularyOf("message msg status result text note warning reason outcome detail error info")
	outcomeKeys = vocabularyOf("success ok removed deleted added created updated changed saved applied found existed exist " +
		"affected matched modified valid accepted synced sent persisted booked cancelled canceled moved")
)

// prose is what a reply says in words, without the arguments that it repeats.
func (c Call) prose() string {
	said := c.said()
	text := said.Str()
	for _, m := range said.Members() {
		if messageKeys.has(folded(m.Key)) {
			text += " " + strings.ReplaceAll(m.Value.Str(), "_", " ")
		}
	}
	for _, arg := range leaves(c.Args) {
		if len(arg.value.Str()) > 3 {
			text = strings.ReplaceAll(text, arg.value.Str(), "…")
		}
	}
	return strings.TrimSpace(text)
}

// refused reports whether the call failed, or its reply could be read as saying that it did nothing.
func (c Call) refused() bool {
	said := c.said()
	if c.Status != witness.StatusOK || said.IsFalse() || said.Kind() == value.Null {
		return true
	}
	// The flags of a record, such as a task's, are data.
	isRecord := !said.Get("id").IsZero() && !said.Get("title").Or(said.Get("name")).Or(said.Get("text")).IsZero()
	for _, m := range said.Members() {
		nothing := m.Value.IsFalse() || m.Value.Kind() == value.Null || value.Equal(m.Value, value.Int(0)) ||
			m.Value.Kind() == value.List && m.Value.Len() == 0
		complaint := vocabularyOf(
			"error warning already duplicate skipped ignored missing unknown invalid not noop unchanged").in(m.Key)
		if outcomeKeys.in(m.Key) && nothing && !isRecord || complaint && !nothing && !value.Equal(m.Value, value.Text("")) {
			return true
		}
	}
	// A form's complaints come as a list.
	if items := said.Items(); len(items) > 0 && !items[0].Get("field").IsZero() && !items[0].Get("message").IsZero() {
		return true
	}
	// Data in words may hold any word.
	const sentence = 240
	prose := c.prose()
	if onlyReads(c.tool()) && len(prose) > sentence {
		return false
	}
	return mayRefuse.MatchString(prose)
}

// postponed reports whether the reply says that the work is yet to be done.
func (c Call) postponed() bool {
	return mayPostpone.MatchString(c.prose()) || slices.ContainsFunc(c.said().Members(), func(m value.Member) bool {
		return mayPostpone.MatchString(strings.Join(words(m.Key), " ")) && m.Value.IsTrue()
	})
}

// silent reports whether the tool said nothing at all.
func (c Call) silent() bool {
	said := c.said()
	return said.IsZero() || said.Str() == "undefined" || said.Kind() == value.String && said.Str() == "" ||
		said.Kind() >= value.List && said.Len() == 0
}

// saidDone reports whether an agent would take the reply to mean that the work is done.
func (c Call) saidDone() bool { return !c.refused() && !c.postponed() && !c.silent() && !c.Asked }

var doneWords = regexp.MustCompile(
	`(?i)\b(ok|done|success\w*|added|created|saved|booked|reserved|scheduled|posted|removed|deleted|` +
		`updated|renamed|changed|set|marked|completed|moved|applied|confirmed)\b`)

// claims is saidDone, but takes a reply in words for a refusal unless it is like one that came with an effect, or says
// in so many words that the work is done.
func (e *Explorer) claims(c Call) bool {
	if !c.saidDone() {
		return false
	}
	return c.prose() == "" || c.flagsSuccess() || doneWords.MatchString(c.prose()) || len(e.dataChanges(c)) > 0 ||
		slices.ContainsFunc(e.known(c.Tool).controls, func(control Trace) bool {
			return e.seenToAct(control.last()) && c.repliesLike(control.last())
		})
}

// affirms is saidDone for a reply that says so itself, and does not merely give data from which to tell.
func (c Call) affirms() bool {
	return c.saidDone() &&
		(c.prose() != "" || c.flagsSuccess() || slices.ContainsFunc(c.said().Members(), func(m value.Member) bool {
			return outcomeKeys.in(m.Key)
		}))
}

func (c Call) flagsSuccess() bool {
	said := c.said()
	return said.IsTrue() || said.Get("success").IsTrue() || said.Get("ok").IsTrue() ||
		slices.Contains([]string{"ok", "success"}, strings.ToLower(said.Get("status").Str()))
}

// repliesLike reports whether c's reply has the shape of control's: the same but for the values in it.
func (c Call) repliesLike(control Call) bool {
	mine, other := c.said(), control.said()
	if c.flagsSuccess() && mine.Kind() == value.Object {
		other = other.Map(func(key string, v value.Value) value.Value {
			if mine.Get(key).IsZero() {
				return value.Value{}
			}
			return v
		})
	}
	return c.alike(mine, other, true)
}

func (c Call) alike(mine, other value.Value, isMessage bool) bool {
	if mine.Kind() != other.Kind() {
		return false
	}
	switch mine.Kind() {
	case value.String:
		return !isMessage || c.fits(mine.Str(), other.Str())
	case value.Bool:
		return !isMessage || value.Equal(mine, other)
	case value.List:
		return (mine.Len() == 0) == (other.Len() == 0)
	case value.Object:
		present := func(v value.Value) []string {
			return slices.Sorted(slices.Values(slices.DeleteFunc(v.Keys(), func(key string) bool {
				return v.Get(key).IsZero()
			})))
		}
		return slices.Equal(present(mine), present(other)) && !slices.ContainsFunc(mine.Members(), func(m value.Member) bool {
			return !c.alike(m.Value, other.Get(m.Key), isMessage && (messageKeys.has(folded(m.Key)) || outcomeKeys.in(m.Key)))
		})
	default:
		return true
	}
}

var variablePart = regexp.MustCompile(`"[^"]*"|“[^”]*”|\B'[^']*'\B|\bundefined\b|\bnull\b|\bNaN\b|[1-9][\d.,]*\d|[1-9]|\x00`)

// fits reports whether two sentences differ only where the first has values. A zero is no mere value.
func (c Call) fits(mine, other string) bool {
	for _, arg := range leaves(c.Args) {
		if len(arg.value.Str()) > 1 {
			mine = strings.ReplaceAll(mine, arg.value.Str(), "\x00")
		}
	}
	fixed := variablePart.Split(mine, -1)
	if len(fixed) == 0 {
		return other == ""
	}
	rest, starts := strings.CutPrefix(other, fixed[0])
	if len(fixed) == 1 || !starts {
		return starts && rest == ""
	}
	for _, part := range fixed[1 : len(fixed)-1] {
		if _, rest, starts = strings.Cut(rest, part); !starts {
			return false
		}
	}
	return strings.HasSuffix(rest, fixed[len(fixed)-1])
}
