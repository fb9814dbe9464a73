package console

import (
	tea "charm.land/bubbletea/v2"

	"crosscheck/tui/console/view"
	"crosscheck/witness/board"
)

// followReadings keeps the figures fresh between the readings that the ledger stores.
func (m *model) followReadings(after int64) tea.Cmd {
	if m.Archive == nil {
		return nil
	}
	var version int64
	return view.Await(func() (readings []board.Reading, err error) {
		readings, version, err = m.Archive.Readings(m.Lifetime, after)
		return readings, err
	}, func(readings []board.Reading, err error) tea.Cmd {
		if err != nil { // the console has closed
			return nil
		}
		m.readings = readings
		m.showReadings()
		return m.followReadings(version)
	})
}

// showReadings is called after entries too, since a reading may arrive before the entry that it follows.
func (m *model) showReadings() {
	for _, reading := range m.readings {
		m.Board.Refresh(reading)
	}
}
