package lint

import (
	"regexp"
	"slices"
	"strings"

	"crosscheck/witness"
)

const (
	portableNameLength = 64
	mostTools          = 40
)

var (
	validName   = regexp.MustCompile(`^[A-Za-z0-9_.-]{1,128}$`)
	frameSuffix = regexp.MustCompile(`#\d+$`)
	wordStart   = regexp.MustCompile(`([a-z0-9])([A-Z])`)
	word        = regexp.MustCompile(`[\pL\pN]+`)
)

// words splits a name in any style into lower-case words.
func words(name string) []string {
	return word.FindAllString(strings.ToLower(wordStart.ReplaceAllString(name, "$1 $2")), -1)
}

func (f *findings) name(tool string) {
	switch name := frameSuffix.ReplaceAllString(tool, ""); {
	case !validName.MatchString(name):
		f.add(unsafeName, tool, "the name %q is not one that WebMCP allows", name)
	case len(name) > portableNameLength || strings.Contains(name, "."):
		f.add(unportableName, tool, "some model APIs refuse the name %q", name)
	}
}

// surface looks for tools that an agent cannot tell apart.
func (f *findings) surface(tools []witness.Tool) {
	if len(tools) > mostTools {
		f.add(tooManyTools, "", "the page has %d tools, and agents choose badly among more than %d", len(tools), mostTools)
	}
	named, described := map[string]string{}, map[string]string{}
	for _, tool := range tools {
		name := frameSuffix.ReplaceAllString(tool.Name, "")
		letters, description := strings.Join(words(name),
			""), strings.ToLower(strings.Join(strings.Fields(tool.Description), " "))
		switch {
		case name != tool.Name:
			f.add(duplicateName, name, "a second document, from %s, registers this name too", tool.Origin)
		case named[letters] != "":
			f.add(similarName, name, "the name is easily taken for %s", named[letters])
		case description != "" && described[description] != "":
			f.add(sameDescription, name, "the description is also that of %s", described[description])
		}
		named[letters], described[description] = name, name
	}
}

var (
	readingVerbs       = strings.Fields("get list search find read lookup count describe")
	writingVerbs       = strings.Fields("add create update set remove clear cancel submit save apply")
	consequentialVerbs = strings.Fields("delete pay purchase buy checkout transfer refund send publish book")
	finalVerbs         = strings.Fields("place complete confirm submit")
	finalThings        = strings.Fields("order checkout purchase payment booking")
	// A verb at the start of a name may be a noun: book_search, transfer_history.
	readingEndings = slices.Concat(readingVerbs, strings.Fields("info details status history summary preview options"))
	othersWriting  = strings.Fields("reviews comments messages emails inbox posts")
)

// hints goes by a tool's name, as the only thing that can be known without calling it. A form can carry no hints.
func (f *findings) hints(tool witness.Tool, annotated bool) {
	name, hints := words(witness.BaseName(tool.Name)), tool.Hints
	if tool.Form || len(name) == 0 {
		return
	}
	verb, last := name[0], name[len(name)-1]
	onlyTells := slices.Contains(readingEndings, last)
	grave := !onlyTells &&
		(slices.Contains(consequentialVerbs, verb) || slices.Contains(finalVerbs, verb) && slices.Contains(finalThings, last))
	writes := grave || !onlyTells && slices.Contains(writingVerbs, verb)
	reads := slices.Contains(readingVerbs, verb) && !slices.Contains(name, "and") && !slices.Contains(name, "or")
	switch {
	case hints.ReadOnly && (writes || hints.Consequential):
		f.add(doubtfulHint, tool.Name,
			"it is hinted read-only, so agents call it unasked, but its name or its other hints say that it acts")
	case grave && !hints.Consequential:
		f.add(missingHint, tool.Name, "the name suggests an act that is hard to undo, but it has no consequentialHint")
	case reads && slices.Contains(othersWriting, last) && !hints.UntrustedContent:
		f.add(missingHint, tool.Name,
			"the name suggests that it returns what other people wrote, but it has no untrustedContentHint")
	case annotated || hints != witness.Hints{}:
	case reads:
		f.add(missingHint, tool.Name, "the name suggests that it only reads, but it has no readOnlyHint")
	default:
		f.add(noHints, tool.Name, "it has no hints, so an agent cannot tell how safe it is to call")
	}
}

// secretName matches the end of a name, so that password_length and page_token are no secrets.
var secretName = regexp.MustCompile(
	`(^| )(pass ?(word|wd|phrase|code)|pwd|secret|credentials?|cvv2?|cvc|ssn|otp|totp|iban|^pin|card pin|` +
		`(api|private|secret|access) ?key|(access|auth|api|bearer|refresh|session) ?token|(card|cc|passport) ?(number|num|no)|credit ?card|` +
		`social security( number)?|(security|recovery|one time|2fa|mfa|otp) code|seed phrase)( confirm(ation)?)?$`)

func (f *findings) secrets(tool witness.Tool, arguments []argument, marked []string) {
	secrets := pathsOf(arguments, func(a argument) bool {
		return a.name != "" && slices.Contains(marked, a.name) || a.schema.Get("type").Str() != "boolean" &&
			(a.schema.Get("format").Str() == "password" || secretName.MatchString(strings.Join(words(a.name), " ")))
	})
	if tool.Hints.Autosubmit {
		f.list(sensitiveAutosubmit, tool.Name, "an agent can submit %s with no person looking", secrets)
	} else {
		f.list(sensitiveArgument, tool.Name, "a secret passes through the agent and its logs: %s", secrets)
	}
}
