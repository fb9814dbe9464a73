package browser

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"crosscheck/scenarios/login"
	"crosscheck/witness/origin"
	"crosscheck/witness/problem"
)

const (
	// A closed window can no longer be read, so the login is copied this often.
	loginCopyInterval = 500 * time.Millisecond
	loginOpenLimit    = time.Minute
)

// LoginWindow configures SaveLogin.
type LoginWindow struct {
	Browser Options
	// Login is what it takes to reach the login page at all.
	Login login.Settings
	// Out is the file to write. It is replaced only if it is a saved login.
	Out string
	// Opened is called once the page shows. Its channel closes when the person is done; closing the window says so too.
	Opened func() <-chan struct{}
}

// SaveLogin opens address, waits for the person, and writes the login to a file that only its owner can read.
func SaveLogin(ctx context.Context, address string, options LoginWindow) (login.State, error) {
	if info, err := os.Stat(options.Out); err == nil && (info.Size() > 0 || !info.Mode().IsRegular()) {
		if _, err := login.ReadState(options.Out); err != nil {
			return login.State{}, problem.New(fmt.Errorf("%s exists, and is not a saved login", options.Out),
				"give --out another name")
		}
	}
	// It is made first, so that nobody logs in for nothing. CreateTemp gives it mode 0600.
	err := os.MkdirAll(filepath.Dir(options.Out), 0o700)
	var file *os.File
	if err == nil {
		file, err = os.CreateTemp(filepath.Dir(options.Out), ".login-*")
	}
	if err != nil {
		return login.State{}, problem.New(fmt.Errorf("cannot save a login: %w", err),
			"give --out a place that you may write to")
	}
	defer os.Remove(file.Name())
	defer file.Close()
	state, err := attendLogin(ctx, address, options)
	if err != nil {
		return state, err
	}
	if len(state.Cookies)+len(state.Origins) == 0 {
		return state, problem.New(errors.New("the site has set no cookie and stored nothing, so there is no login to save"),
			"log in before you press Enter; a login that is kept only in sessionStorage needs a scenario's setup")
	}
	encoder := json.NewEncoder(file)
	encoder.SetIndent("", "  ")
	if err := errors.Join(encoder.Encode(state), file.Sync(), file.Close()); err != nil {
		return state, err
	}
	return state, os.Rename(file.Name(), options.Out)
}

func attendLogin(ctx context.Context, address string, options LoginWindow) (login.State, error) {
	way, err := options.Login.Open(address)
	if err != nil {
		return login.State{}, err
	}
	chromium, err := Launch(ctx, options.Browser)
	if err != nil {
		return login.State{}, err
	}
	defer chromium.Close()
	opening, cancel := context.WithTimeout(ctx, loginOpenLimit)
	defer cancel()
	tab, err := chromium.NewContext(opening, ContextOptions{Site: way.Origin, Login: way})
	if err != nil {
		return login.State{}, err
	}
	defer tab.Close()
	if err := tab.LoadState(opening, way.Saved); err != nil {
		return login.State{}, err
	}
	if err := tab.Visit(opening, login.WithoutUser(address)); err != nil {
		return login.State{}, err
	}
	return followLogin(ctx, tab, options.Opened())
}

func followLogin(ctx context.Context, tab *Context, done <-chan struct{}) (login.State, error) {
	state := login.State{Origins: []login.Storage{}}
	tick := time.NewTicker(loginCopyInterval)
	defer tick.Stop()
	for tab.Err() == nil {
		select {
		case <-ctx.Done():
			return state, errors.New("the login was interrupted, and nothing was saved")
		case <-done:
			if err := copyLogin(ctx, &state, tab); tab.Err() == nil {
				return state, err
			}
		case <-tick.C:
			_ = copyLogin(ctx, &state, tab) // a page that is between two documents is read the next time
		}
	}
	return state, nil
}

// copyLogin keeps the storage of the origins that the tab has left, such as that of a single sign-on.
func copyLogin(ctx context.Context, state *login.State, tab *Context) error {
	cookies, err := tab.SaveCookies(ctx)
	if err != nil {
		return err
	}
	state.Cookies = cookies
	stored, err := tab.SaveStorage(ctx)
	if err != nil || origin.Of(stored.Origin) == "" {
		return err
	}
	state.Origins = slices.DeleteFunc(state.Origins, func(o login.Storage) bool { return o.Origin == stored.Origin })
	if len(stored.LocalStorage)+len(stored.IndexedDB) > 0 {
		state.Origins = append(state.Origins, stored)
	}
	return nil
}
