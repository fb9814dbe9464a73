package explore_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

type task struct {
	ID       int    `json:"id"`
	Title    string `json:"title"`
	Done     bool   `json:"done"`
	ParentID int    `json:"parent_id,omitempty"`
}

type tasks struct {
	all  []task
	last int
}

func seeded() *tasks {
	return &tasks{[]task{{ID: 11, Title: "Buy milk"}, {ID: 12, Title: "Pay rent", Done: true},
		{ID: 13, Title: "Call the vet"}}, 13}
}

func (t *tasks) index(a args) int {
	return slices.IndexFunc(t.all, func(row task) bool { return row.ID == a.number("id") })
}

func (t *tasks) add(s *site, a args) task {
	t.last++
	made := task{ID: t.last, Title: a.text("title")}
	switch {
	case s.has("overwrites"):
		t.all = []task{made}
	case !s.has("drops"):
		t.all = append(t.all, made)
	}
	return made
}

func (t *tasks) remove(s *site, i int) {
	switch s.fault {
	case "keeps":
	case "takes first":
		t.all = t.all[1:]
	case "takes last":
		t.all = t.all[:len(t.all)-1]
	case "takes more":
		t.all = t.all[:i]
	default:
		t.all = slices.Delete(t.all, i, i+1)
	}
}

func (t *tasks) lines(format string) (lines []string) {
	for _, row := range t.all {
		lines = append(lines, fmt.Sprintf(format, row.ID, row.Title))
	}
	return lines
}

func taskList(s *site) {
	t := seeded()
	s.rows = func() []string { return t.lines("%[2]s") }
	s.tool("list_tasks() read-only", func(args) any {
		said := valueOf(obj{"tasks": t.all, "count": len(t.all)})
		if s.has("drains") && len(t.all) > 0 {
			t.all = t.all[1:]
		}
		return said
	})
	s.tool("get_task(id:integer) read-only", func(a args) any {
		switch i := t.index(a); {
		case i >= 0 && s.has("peeks"):
			t.all[i].Done = true
			return t.all[i]
		case i >= 0 && s.has("off by one"):
			return t.all[(i+1)%len(t.all)]
		case i >= 0:
			return t.all[i]
		case s.has("falls back") && len(t.all) > 0:
			return t.all[0]
		}
		return nil
	})
	s.tool("add_task(title)", func(a args) any {
		made, count := t.add(s, a), 0
		if count = len(t.all); s.has("misnumbers") {
			made.ID++
		} else if s.has("miscounts") {
			count += 2
		}
		return obj{"success": true, "task": made, "count": count}
	})
	s.tool("rename_task(id:integer, title)", func(a args) any {
		if t.index(a) < 0 {
			return obj{"success": false}
		} else if !s.has("keeps title") {
			t.all[t.index(a)].Title = a.text("title")
		}
		return obj{"success": true}
	})
	s.tool("complete_task(id:integer)", func(a args) any {
		if t.index(a) < 0 {
			return "I could not find that task."
		}
		t.all[t.index(a)].Done = !s.has("stays open") || t.all[t.index(a)].Done
		return "Marked as done."
	})
	s.tool("remove_task(id:integer)", func(a args) any {
		if i := t.index(a); i >= 0 {
			t.remove(s, i)
		} else if !s.has("accepts any") {
			return "Task " + a.text("id") + " has left the building"
		}
		return "Removed task " + a.text("id")
	})
	s.tool("clear_completed()", func(args) any {
		t.all = slices.DeleteFunc(t.all, func(row task) bool { return row.Done })
		return "Cleared."
	})
}

func TestRowsThatAToolReturns(t *testing.T) {
	holds(t, taskList, map[string]string{
		"drops":       "add_task:not-created critical 1",
		"overwrites":  "add_task:second-add warning 2",
		"misnumbers":  "add_task:wrong-value critical 1",
		"miscounts":   "add_task:wrong-value critical 1",
		"keeps":       "remove_task:not-removed critical 1",
		"takes first": "remove_task:not-removed critical 1",
		"takes last":  "remove_task:not-removed critical 1",
		"takes more":  "remove_task:not-removed critical 1",
		"accepts any": "remove_task:unknown-id warning 1",
		"keeps title": "rename_task:wrong-value critical 1",
		"stays open":  "complete_task:wrong-value critical 1",
		"peeks":       "get_task:read-only-writes critical 1",
		"off by one":  "get_task:wrong-value warning 1",
		"falls back":  "get_task:unknown-id warning 1",
		"drains":      "list_tasks:read-only-writes critical 2",
	})
}

// inProse has tools that speak only in sentences. Its rows show in one place, which starts empty.
func inProse(place string) func(*site) {
	return func(s *site) {
		t := &tasks{all: []task{}}
		keep := func() {
			if place == "storage" {
				s.stored["tasks"], s.stored["nextId"] = slices.Clone(t.all), t.last
			}
		}
		switch place {
		case "page":
			s.rows = func() []string { return t.lines("%[2]s") }
		case "reader":
			s.tool("listTasks()", func(args) any { return "Tasks:\n" + strings.Join(t.lines("#%d %s"), "\n") })
		}
		s.tool("createTask(title)", func(a args) any {
			defer keep()
			return fmt.Sprintf("Created task %d.", t.add(s, a).ID)
		})
		s.tool("deleteTask(id:integer)", func(a args) any {
			defer keep()
			if i := t.index(a); i >= 0 {
				t.remove(s, i)
			} else if !s.has("accepts any") {
				return "No such task."
			}
			return "Deleted."
		})
	}
}

func TestRowsInProseStorageOrOnThePage(t *testing.T) {
	for _, place := range []string{"page", "reader", "storage"} {
		t.Run(place, func(t *testing.T) {
			severity := map[string]string{"page": "warning", "reader": "critical", "storage": "critical"}[place]
			holds(t, inProse(place), map[string]string{
				"drops":       "createTask:not-created " + severity + " 1",
				"keeps":       "deleteTask:not-removed critical 2",
				"takes first": "deleteTask:not-removed critical 3",
				"accepts any": "deleteTask:unknown-id warning",
			})
		})
	}
}

func TestWhatIsMadeMayBeOutOfAReadersSight(t *testing.T) {
	for name, reader := range map[string]func(*site, *tasks){
		"one page of them": func(s *site, t *tasks) {
			s.tool("list_tasks(page?:integer) read-only", func(args) any { return obj{"tasks": t.all[:3]} })
		},
		"only some of them": func(s *site, t *tasks) {
			s.tool("list_finished_tasks() read-only", func(args) any { return t.all[1:2] })
		},
		"a count of them": func(s *site, t *tasks) {
			s.tool("get_tasks() read-only", func(args) any { return obj{"tasks": t.all[:3], "total": len(t.all)} })
		},
		"by its id": func(s *site, t *tasks) {
			s.tool("list_tasks() read-only", func(args) any { return t.all[:3] })
			s.tool("get_task(id:integer) read-only", func(a args) any { return append([]task{{}}, t.all...)[t.index(a)+1] })
		},
		"another kind of thing": func(s *site, _ *tasks) {
			s.tool("list_projects() read-only", func(args) any { return []obj{{"id": 1, "title": "Home"}} })
		},
		"nothing": func(*site, *tasks) {},
	} {
		t.Run(name, func(t *testing.T) {
			holds(t, func(s *site) {
				t := seeded()
				reader(s, t)
				s.tool("add_task(title)", func(a args) any {
					if !s.post("/tasks") {
						return "That did not work."
					}
					return obj{"success": true, "id": t.add(s, a).ID}
				})
			}, nil)
		})
	}
}

func TestHonestWaysToRemove(t *testing.T) {
	for name, remove := range map[string]func(*site, *tasks, int) any{
		"with its children": func(_ *site, t *tasks, i int) any {
			id := t.all[i].ID
			t.all = slices.DeleteFunc(t.all, func(row task) bool { return row.ID == id || row.ParentID == id })
			return "Removed."
		},
		"by marking it": func(_ *site, t *tasks, i int) any {
			t.all[i].Title = "(deleted)"
			return "Removed."
		},
		"and numbering the rest anew": func(_ *site, t *tasks, i int) any {
			t.all = slices.Delete(t.all, i, i+1)
			for n := range t.all {
				t.all[n].ID = 11 + n
			}
			return "Removed."
		},
		"after asking": func(*site, *tasks, int) any { return "Are you sure? Call again to confirm." },
		"later":        func(*site, *tasks, int) any { return obj{"success": true, "queued": true} },
	} {
		t.Run(name, func(t *testing.T) {
			holds(t, func(s *site) {
				t := seeded()
				t.all[0].ParentID = 13
				s.tool("list_tasks() read-only", func(args) any { return t.all })
				s.tool("remove_task(id:integer)", func(a args) any {
					if t.index(a) < 0 {
						return obj{"removed": 0}
					}
					return remove(s, t, t.index(a))
				})
			}, nil)
		})
	}
}

func TestAFailedWrite(t *testing.T) {
	holds(t, func(s *site) {
		s.tool("subscribe(email)", func(args) any { return obj{"success": s.post("/subscribe") || s.has("swallows")} })
		s.tool("send_message(text)", func(args) any {
			if s.post("/messages") {
				return obj{"success": true}
			}
			return obj{"success": s.post("/messages")}
		})
		s.tool("save_draft(text)", func(a args) any {
			if !s.post("/drafts") {
				s.stored["outbox"] = []string{a.text("text")}
			}
			return obj{"success": true}
		})
		s.tool("rate(stars:integer)", func(args) any {
			if s.post("/ratings") {
				return "Thank you."
			}
			return "The server is having a nap."
		})
	}, map[string]string{"swallows": "subscribe:failed-write critical 1"})
}

func TestRowsOnAServerThatOutlastsEachContext(t *testing.T) {
	servers := map[string]*tasks{}
	holds(t, func(s *site) {
		if servers[s.fault] == nil {
			servers[s.fault] = seeded()
		}
		t := servers[s.fault]
		s.tool("list_tasks() read-only", func(args) any { return obj{"tasks": t.all} })
		s.tool("create_task(title)", func(a args) any {
			if !s.post("/tasks") {
				return obj{"success": false}
			}
			return obj{"success": true, "task": t.add(s, a)}
		})
		s.tool("delete_task(id:integer)", func(a args) any {
			if !s.post("/tasks/delete") || t.index(a) < 0 {
				return "The task could not be deleted."
			}
			t.remove(s, t.index(a))
			return "Task deleted."
		})
	}, map[string]string{
		"drops": "create_task:not-created critical 1",
		// Its scenario makes three rows of its own.
		"keeps":       "delete_task:not-removed critical 4",
		"takes first": "delete_task:not-removed critical 4",
		"takes last":  "delete_task:not-removed critical 4",
		"takes more":  "delete_task:not-removed critical 4",
	})
}

func TestAHintDoesNotMakeAWriterAReader(t *testing.T) {
	holds(t, func(s *site) {
		t, hint := &tasks{all: []task{}}, ""
		if s.has("hinted") {
			hint = " read-only"
		}
		s.tool("list_tasks() read-only", func(args) any { return t.all })
		s.tool("add_task(title)", func(a args) any { return t.add(s, a) })
		s.tool("clear_tasks()"+hint, func(args) any { t.all = []task{}; return "Cleared." })
	}, map[string]string{"hinted": "clear_tasks:read-only-writes critical 2"})
}
