package console

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	tea "charm.land/bubbletea/v2"

	"crosscheck/tui/theme"
	"crosscheck/tui/widget"
)

// MenuItem is one thing to choose.
type MenuItem struct{ Name, About string }

type menu struct {
	theme        *theme.Theme
	title        string
	items        []MenuItem
	at, width    int
	chosen, over bool
}

// Choose shows a small menu on the terminal of opts, before any console. The index is -1 if nothing was chosen.
func Choose(ctx context.Context, opts Options, title string, items []MenuItem) (int, error) {
	m := &menu{theme: theme.New(opts.Environ), title: title, items: items}
	_, err := tea.NewProgram(m,
		append(terminalOptions(opts), tea.WithContext(ctx), tea.WithInput(opts.Input), tea.WithOutput(opts.Output))...).Run()
	if err != nil && ctx.Err() == nil && !errors.Is(err, tea.ErrInterrupted) {
		return -1, fmt.Errorf("show the menu: %w", err)
	}
	if !m.chosen {
		return -1, nil
	}
	return m.at, nil
}

func (m *menu) Init() tea.Cmd { return nil }

func (m *menu) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		m.width = msg.Width
	case tea.KeyPressMsg:
		m.key(msg.String())
	}
	if m.over {
		return m, tea.Quit
	}
	return m, nil
}

func (m *menu) key(key string) {
	switch number, _ := strconv.Atoi(key); {
	case m.over:
	case number >= 1 && number <= len(m.items):
		m.at, m.chosen, m.over = number-1, true, true
	case key == "enter", key == "ctrl+j":
		m.chosen, m.over = true, true
	case key == "down", key == "j":
		m.at = min(m.at+1, len(m.items)-1)
	case key == "up", key == "k":
		m.at = max(m.at-1, 0)
	default:
		m.over = slices.Contains([]string{"q", "esc", "ctrl+c", "ctrl+d"}, key)
	}
}

func (m *menu) View() tea.View {
	if m.over {
		return tea.View{}
	}
	t := m.theme
	doc := widget.Doc{Theme: t, Width: max(30, cmp.Or(m.width, 80)-1)}
	doc.Text(t.Strong, m.title)
	doc.Gap()
	for i, item := range m.items {
		mark, name, about := "  ", t.Plain, t.Faint
		if i == m.at {
			mark, name, about = t.Key.Draw("▸ "), t.Key, t.Plain
		}
		doc.Item(mark+name.Draw(widget.Fit(fmt.Sprintf("%d %s", i+1, widget.Cell(item.Name, 8)), 11)), about, item.About)
	}
	doc.Gap()
	doc.Text(t.Faint, "↑↓ choose  Enter or a number starts  q quits")
	return tea.NewView(strings.Join(doc.Lines, "\n") + "\n")
}
