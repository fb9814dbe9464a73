package ledger

import (
	"strconv"
	"strings"
	"testing"

	"crosscheck/witness/record"
)

func BenchmarkLedger(b *testing.B) {
	typical := note(strings.Repeat("x", 300))
	for _, size := range []int{1000, 1_000_000} {
		b.Run(strconv.Itoa(size), func(b *testing.B) {
			l := opened(b, Open, b.TempDir())
			batch := make([]record.Entry, 1000)
			for filled := 0; filled < size; filled += len(batch) {
				for i := range batch {
					batch[i] = typical
					batch[i].Run = "run" + strconv.Itoa((filled+i)/100)
				}
				add(b, l, batch...)
			}
			measure := func(name string, operation func(b *testing.B)) {
				b.Run(name, func(b *testing.B) {
					for b.Loop() {
						operation(b)
					}
				})
			}
			measure("Open", func(b *testing.B) {
				again, err := Open(l.home)
				check(b, err)
				check(b, again.Close())
			})
			measure("ReadRun", func(b *testing.B) { all(b, l, Query{Run: "run5"}) })
			measure("ReadPageOfKinds", func(b *testing.B) {
				all(b, l, Query{Kinds: []record.Kind{record.KindNoted, record.KindCaption}, Newest: true, Limit: 100})
			})
			measure("Verify", func(b *testing.B) { wantIntact(b, l, int64(size)) })
			measure("Append", func(b *testing.B) { add(b, l, typical) })
		})
	}
}
