package recording

import (
	"net/url"
	"path"
	"slices"
	"strings"

	"crosscheck/witness"
	"crosscheck/witness/judge"
	"crosscheck/witness/probe"
	"crosscheck/witness/value"
)

// startsAsNew reports whether a rerun finds a source as this run did. What visitors share keeps what this run wrote.
func (r *recorder) startsAsNew(name string) bool {
	i := slices.IndexFunc(r.Sources, func(s Source) bool { return s.Name == name })
	if i < 0 {
		return false
	}
	source := r.Sources[i]
	switch {
	case r.Fresh || r.Resets || source.storagePath() != "":
		return true
	case source.is("command"):
		return false
	case !source.is("http"):
		return !r.pageShared
	case r.LogsIn || source.Stranger.IsZero():
		return false
	default:
		return !r.sameForStranger(source) || source.Own && value.Equal(r.Start.Reading(name).Value, source.Stranger)
	}
}

// mayKeep reports whether a rerun may find this run's writes in a source. A command in the setup need not reset them.
func (r *recorder) mayKeep(source Source) bool {
	return !r.startsAsNew(source.Name) || r.Resets && (source.is("http") || source.is("command"))
}

// pageIsShared reports whether the page, and its tools, may show a rerun what this run wrote.
func (r *recorder) pageIsShared() bool {
	perVisitor := false
	for _, s := range r.Sources {
		switch {
		case !s.is("http"):
		case r.startsAsNew(s.Name):
			perVisitor = true
		case s.Own && !value.Equal(r.Start.Reading(s.Name).Value, s.Now.Value), !s.Own && r.wasWritten(s):
			return true
		}
	}
	return !r.Fresh && !r.Resets && !perVisitor && slices.ContainsFunc(r.Calls, reachesBackend)
}

// reachesBackend reports whether a call may have written to a server.
func reachesBackend(call judge.Call) bool {
	writes := func(request witness.Request) bool {
		address, err := url.Parse(request.URL)
		isFile := err == nil && slices.Contains(fileTypes, strings.TrimPrefix(path.Ext(address.Path), "."))
		return !request.Analytics && (request.Writes() || writesByGet(call) && !request.ThirdParty && !isFile)
	}
	return !call.ReadOnly && (probe.WritesBySocket(call.Effects) || slices.ContainsFunc(call.Effects.Requests, writes))
}

var fileTypes = wordSet(`html js mjs css json wasm png jpg jpeg gif webp avif svg ico woff woff2 mp3 mp4`)

func (r *recorder) sameForStranger(s Source) bool {
	changes := value.Diff(s.Name, r.repeatable("", s.Now.Value), r.repeatable("", s.Stranger))
	return !slices.ContainsFunc(changes, func(c value.Change) bool { return !s.moves(c.Path) })
}

// wasWritten reports whether the calls wrote to a source. A catalog only names what was asked for.
func (r *recorder) wasWritten(source Source) bool {
	return !source.Stranger.IsZero() && !r.sameForStranger(source) ||
		slices.ContainsFunc(r.Calls, func(call judge.Call) bool { return r.wrote(call, source) })
}

var wholeState = wordSet(`state status`)

// wrote reports whether a writing call is named after a source, went to its address, or had only it fetched again.
func (r *recorder) wrote(call judge.Call, source Source) bool {
	if call.ReadOnly {
		return false
	}
	named := slices.ContainsFunc(words(source.Name), func(word string) bool {
		return len(word) > 2 && strings.Contains(identifier(call.Tool), strings.TrimSuffix(word, "s"))
	})
	if named || !source.is("http") {
		return named || source.is("tool") && hasWord(source.Name, wholeState)
	}
	target, _, _ := strings.Cut(source.Declaration.Get("http").Str(), "?")
	isOwn := func(sent witness.Request) bool { return strings.HasPrefix(sent.URL, r.Origin+target) }
	requests := slices.DeleteFunc(slices.Clone(call.Effects.Requests), func(sent witness.Request) bool {
		return sent.Analytics || sent.Beacon
	})
	first := slices.IndexFunc(requests, witness.Request.Writes)
	if first < 0 {
		return false
	}
	fetched := slices.DeleteFunc(slices.Clone(requests[first:]), witness.Request.Writes)
	return slices.ContainsFunc(requests, func(sent witness.Request) bool {
		return sent.Writes() && isOwn(sent)
	}) || len(fetched) == 1 && isOwn(fetched[0])
}
