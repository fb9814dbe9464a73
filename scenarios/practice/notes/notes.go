// Package notes is the practice blog: a few posts, WebMCP tools and a reading list, in three builds.
package notes

import (
	"cmp"
	"embed"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
)

// build is a version of the blog.
type build string

const (
	stable build = "stable"
	// renamed has another name for one pillar.
	renamed build = "renamed"
	// dropped reports a post as saved and stores nothing.
	dropped build = "dropped"
)

const maxBodyBytes = 4 << 10

//go:embed web
var web embed.FS

// Builds lists the names that ?build= and ?fault= take. A build lasts until the page asks for another.
func Builds() []string { return []string{string(renamed), string(dropped), string(stable)} }

// blog is one instance, which all its visitors share.
type blog struct {
	mu    sync.Mutex
	build build
	saved []string
}

// New returns a blog with an empty reading list.
func New() http.Handler {
	b := &blog{build: stable}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{$}", b.servePage)
	mux.HandleFunc("GET /assets/{file}", func(w http.ResponseWriter, r *http.Request) {
		http.ServeFileFS(w, r, web, "web/"+r.PathValue("file"))
	})
	mux.HandleFunc("GET /api/posts", b.servePosts)
	mux.HandleFunc("GET /api/reading-list", b.serveReadingList)
	mux.HandleFunc("POST /api/reading-list", b.save)
	return http.NewCrossOriginProtection().Handler(mux)
}

func (b *blog) servePage(w http.ResponseWriter, r *http.Request) {
	if name := cmp.Or(r.URL.Query().Get("build"), r.URL.Query().Get("fault")); name != "" {
		if !slices.Contains(Builds(), name) {
			http.Error(w, "There is no such build. The builds are: "+strings.Join(Builds(), ", "), http.StatusBadRequest)
			return
		}
		b.mu.Lock()
		b.build = build(name)
		b.mu.Unlock()
	}
	http.ServeFileFS(w, r, web, "web/index.html")
}

type postList struct {
	Count int    `json:"count"`
	Posts []post `json:"posts"`
}

func (b *blog) servePosts(w http.ResponseWriter, r *http.Request) {
	b.mu.Lock()
	defer b.mu.Unlock()
	query, pillar := r.URL.Query().Get("query"), r.URL.Query().Get("pillar")
	if len(b.build.search("", pillar)) == 0 {
		refuse(w, fmt.Sprintf("there is no pillar %q", pillar))
		return
	}
	found := b.build.search(query, pillar)
	respond(w, http.StatusOK, postList{len(found), found})
}

func (b *blog) serveReadingList(w http.ResponseWriter, _ *http.Request) {
	b.mu.Lock()
	defer b.mu.Unlock()
	saved := slices.DeleteFunc(b.build.posts(), func(p post) bool { return !slices.Contains(b.saved, p.Slug) })
	respond(w, http.StatusOK, postList{len(saved), saved})
}

func (b *blog) save(w http.ResponseWriter, r *http.Request) {
	var request struct {
		Slug string `json:"slug"`
	}
	err := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxBodyBytes)).Decode(&request)
	if err != nil || !slices.ContainsFunc(archive, func(p post) bool { return p.Slug == request.Slug }) {
		refuse(w, fmt.Sprintf("there is no post with the slug %q", request.Slug))
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	saved := slices.Clone(b.saved)
	if !slices.Contains(saved, request.Slug) {
		saved = append(saved, request.Slug)
	}
	if b.build != dropped {
		b.saved = saved
	}
	respond(w, http.StatusOK, struct {
		Success bool   `json:"success"`
		Slug    string `json:"slug"`
		Count   int    `json:"count"`
	}{true, request.Slug, len(saved)})
}

func refuse(w http.ResponseWriter, why string) {
	respond(w, http.StatusUnprocessableEntity, struct {
		Success bool   `json:"success"`
		Error   string `json:"error"`
	}{false, why})
}

func respond[Body any](w http.ResponseWriter, status int, body Body) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // fails only when the visitor has left
}
