package mask

import (
	"unicode/utf8"

	"crosscheck/witness/value"
)

// withoutQuoted masks the values hidden, and their parts, in a sentence about them. Here even the
// shortest is masked, wherever it stands as a word of its own.
func withoutQuoted(sentence string, hidden []value.Value) string {
	if sentence == "" || len(hidden) == 0 {
		return sentence
	}
	q := quotes{short: map[string]bool{}}
	for _, v := range hidden {
		q.add(v)
	}
	var none *finder
	spans := none.with(q.long, false).find(nil, sentence)
	for start := range len(sentence) {
		if len(q.short) == 0 || isAlphanumeric(at(sentence, start-1)) {
			continue
		}
		for end := start + 1; end <= min(len(sentence), start+(minHunted-1)*utf8.UTFMax); end++ {
			if !isAlphanumeric(at(sentence, end)) && q.short[sentence[start:end]] {
				spans = extend(spans, span{start, end})
			}
		}
	}
	if q.overflowed {
		return Masked
	}
	return cover(sentence, spans)
}

// quotes is what a sentence might show of some values.
type quotes struct {
	long  []string
	short map[string]bool
	// overflowed says that there is too much to look for.
	overflowed bool
}

func (q *quotes) add(v value.Value) {
	if q.overflowed = q.overflowed || len(q.long) >= maxPerLesson; q.overflowed {
		return
	}
	if v.Kind() == value.String || v.Kind() == value.Number {
		switch text := v.Plain(); {
		case isShort(text):
			q.short[text] = true
		case len(text) > maxSecretBytes:
			q.overflowed = true
		default:
			q.long = append(q.long, text)
		}
	}
	for _, item := range v.Items() {
		q.add(item)
	}
	for _, m := range v.Members() {
		q.add(m.Value)
	}
}
