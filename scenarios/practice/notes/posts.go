package notes

import (
	"slices"
	"strings"
)

type post struct {
	Slug    string `json:"slug"`
	Title   string `json:"title"`
	Pillar  string `json:"pillar"`
	Summary string `json:"summary"`
}

const renamedPillar = "neurodivergent"

var archive = []post{
	{"quiet-standups", "Quiet standups", renamedPillar, "A written check-in that spares everyone the video call."},
	{"timers-for-focus", "Timers for focus", renamedPillar, "Making time visible when it will not be felt."},
	{"small-commits", "Small commits", "engineering", "Why a history of short steps is easier to trust."},
	{"reading-stack-traces", "Reading stack traces", "engineering", "Start at the first line that is yours."},
	{"asking-for-feedback", "Asking for feedback", "career", "A narrow question gets a useful answer."},
}

// posts returns the archive as a build names its pillars.
func (b build) posts() []post {
	posts := slices.Clone(archive)
	for i := range posts {
		if b == renamed && posts[i].Pillar == renamedPillar {
			posts[i].Pillar = "neurodiversity"
		}
	}
	return posts
}

// search returns the posts of a pillar, or of all, that mention every word of query.
func (b build) search(query, pillar string) []post {
	return slices.DeleteFunc(b.posts(), func(p post) bool {
		text := strings.ToLower(p.Title + " " + p.Summary + " " + p.Pillar)
		lacks := func(word string) bool { return !strings.Contains(text, word) }
		return pillar != "" && p.Pillar != pillar || slices.ContainsFunc(strings.Fields(strings.ToLower(query)), lacks)
	})
}
