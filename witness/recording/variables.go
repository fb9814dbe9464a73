package recording

import (
	"slices"
	"strconv"
	"strings"

	"crosscheck/witness/check"
	"crosscheck/witness/judge"
	"crosscheck/witness/value"
)

// EnvPrefix starts the name of each secret argument's variable. The page names its arguments, and must not name the
// user's secrets.
const EnvPrefix = "RECORDED_"

// variable is a value that a rerun will have another of.
type variable struct {
	leaf
	// written stands in the file for the value.
	written string
	// name, step and tool are set for one that a step saves.
	name, tool string
	step       int
	// text marks an argument's own words, which get the run's id, and undeclared those that the tool's schema does not name.
	text, undeclared bool
}

func (v variable) inFilter() string {
	if v.text {
		return value.Text(v.written).String()
	}
	return v.written
}

// Short ids such as 7 are met by chance, so they count only under an id's name.
const distinctLength = 6

func (v variable) standsFor(key string, other value.Value) bool {
	if !value.Equal(v.Value, other) {
		return false
	}
	if v.text || len(other.Plain()) >= distinctLength {
		return true
	}
	all, origin := words(key), strings.Join(words(v.tool+" "+v.path), " ")
	return endsWith(key, idWords) &&
		(len(all) == 1 || slices.Equal(all, words(v.key)) || strings.Contains(origin, all[len(all)-2]))
}

func (r *recorder) reference(key string, v value.Value) (value.Value, bool) {
	for _, known := range slices.Backward(r.variables) {
		if known.standsFor(key, v) {
			return value.Text(known.written), true
		}
	}
	return value.Value{}, false
}

func (r *recorder) holdsVariable(text string) bool {
	return slices.ContainsFunc(r.variables, func(v variable) bool {
		// What is made from a text, such as its slug, changes with it.
		derived := v.text && len(words(v.Str())) > 0 && strings.Contains(" "+strings.Join(words(text), " ")+" ",
			" "+strings.Join(words(v.Str()), " ")+" ")
		return derived || len(v.Plain()) >= distinctLength && strings.Contains(text, v.Plain())
	})
}

// learnIDs makes a variable of each id that a call has brought into being: from its reply, or else from what it changed.
func (r *recorder) learnIDs(step int, call judge.Call) {
	var found, old []leaf
	for _, layer := range slices.Backward(call.Said().Layers()) {
		found = append(found, leaves(check.ReplyRoot, "", layer)...)
	}
	for _, reading := range call.Before {
		old = append(old, leaves(reading.Name, "", reading.Value)...)
	}
	for _, change := range call.Before.Changes(call.After) {
		if path, err := value.ParsePath(change.Path); err == nil && r.startsAsNew(path.Root()) {
			found = append(found, leaves(change.Path, lastName(path), change.After)...)
		}
	}
	const mostIDs = 20
	limit := len(r.variables) + mostIDs
	for _, l := range found {
		random := holdsRandom(l.Str()) && !strings.ContainsAny(l.Str(), " {")
		isID := random || !call.ReadOnly && endsWith(l.key, idWords) && (l.Str() != "" || l.Kind() == value.Number)
		existed := slices.ContainsFunc(old, func(o leaf) bool {
			return value.Equal(o.Value, l.Value) && (random || o.key == l.key)
		})
		isID = isID && !strings.Contains(l.path, "${") // the page's key would be read as a reference
		if _, known := r.reference(l.key, l.Value); !isID || known || existed || r.wasAsked(l.key, l.Value) ||
			moment.MatchString(l.Str()) && !random || len(r.variables) == limit {
			continue
		}
		name := unusedName(identifier(l.key), r.nameIsTaken)
		r.variables = append(r.variables, variable{leaf: l, written: "${" + name + "}", name: name, tool: call.Tool, step: step})
	}
}

func lastName(path value.Path) string { return path.Names()[len(path.Names())-1] }

func (r *recorder) nameIsTaken(name string) bool {
	return slices.ContainsFunc(r.variables, func(v variable) bool { return v.name == name }) ||
		slices.ContainsFunc(r.Sources, func(s Source) bool { return s.Name == name })
}

// arguments writes a call's arguments so that they hold on a rerun, and hold no secret.
func (r *recorder) arguments(call judge.Call) value.Value {
	for _, member := range call.Arguments.Members() {
		_, known := r.reference(member.Key, member.Value)
		switch {
		case known || member.Value.Str() == "":
		case r.isRequestID(call, member.Key):
			r.makeIDUnique(call, member)
		case !call.ReadOnly && isFreeText(call, member) && !r.isSecret(member.Key, member.Value) &&
			!r.holdsVariable(member.Value.Str()) && !r.wasAsked(member.Key, member.Value) && r.staysBehind(call, member.Value):
			r.makeTextUnique(call, member)
		}
	}
	return r.argument("", call.Arguments)
}

func (r *recorder) isRequestID(call judge.Call, key string) bool {
	return r.Document.Get("tools").Get(call.Tool).Get("idempotent").Str() == key || requestID.MatchString(identifier(key))
}

// sampleRun stands for runID where a schema is asked whether it takes one.
const runID, sampleRun = "${run.id}", "a2b3c4d5e6"

// makeIDUnique ties a request id to the run, or a backend that remembers it would ignore the rerun's call.
func (r *recorder) makeIDUnique(call judge.Call, member value.Member) {
	written := "req-" + runID + "-" + strconv.Itoa(len(r.variables)+1)
	for _, written := range []string{written, strings.ReplaceAll(written[len("req-"):], "-", "")} {
		if r.accepts(call, member.Key, strings.Replace(written, runID, sampleRun, 1)) {
			r.variables = append(r.variables, variable{leaf: leaf{key: member.Key, Value: member.Value}, written: written})
			return
		}
	}
}

func (r *recorder) argument(key string, v value.Value) value.Value {
	if !isScalar(v) {
		return v.Map(func(name string, child value.Value) value.Value {
			if v.Kind() == value.List {
				name = key
			}
			return r.argument(name, child)
		})
	}
	if reference, found := r.reference(key, v); found {
		return reference
	}
	if r.isSecret(key, v) {
		name := unusedName(EnvPrefix+strings.ToUpper(identifier(key)), func(name string) bool {
			return !value.Equal(r.secrets[name].Or(v), v)
		})
		r.secrets[name] = v
		return value.Text("${env:" + name + "}")
	}
	if v.Kind() != value.String {
		return v
	}
	text := literal(v.Str())
	for _, known := range r.variables {
		if !known.text && len(known.Plain()) >= distinctLength {
			text = strings.ReplaceAll(text, known.Plain(), known.written)
		}
	}
	return value.Text(text)
}
