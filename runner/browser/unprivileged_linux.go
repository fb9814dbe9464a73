package browser

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// browserID is the user and group of root's browser. Debian and systemd give it to no account. Services that run as
// nobody could read a profile of nobody's.
const browserID = 65530

// rootsOwn matches the variables that hold root's secrets, or lead to its folders and its desktop session.
var rootsOwn = regexp.MustCompile(
	`^(CROSSCHECK_\w*|\w*(KEY|TOKEN|SECRET|PASSWORD)\w*|XDG_\w+_HOME|XDG_RUNTIME_DIR|DBUS_SESSION_BUS_ADDRESS)=`)

// startUnprivileged starts cmd as browserID, with a home in scratch. Root's folders stay closed to it.
func startUnprivileged(cmd *exec.Cmd, scratch, profile string, sandbox bool) error {
	// Without all of these, root could not end the browser or clean up after it.
	if !capable(unix.CAP_SETUID, unix.CAP_SETGID, unix.CAP_CHOWN, unix.CAP_DAC_OVERRIDE, unix.CAP_KILL) {
		return errors.New("root needs the capabilities SETUID, SETGID, CHOWN, DAC_OVERRIDE and KILL")
	}
	home := filepath.Join(scratch, browserHome)
	if err := errors.Join(os.Chmod(scratch, 0o711), furnish(home)); err != nil {
		return err
	}
	if err := handOver(home, browserID); err != nil {
		return fmt.Errorf("give a folder to user %d: %w", browserID, err)
	}
	// Mounts and permissions go by the real paths.
	scratch, scratchErr := filepath.EvalSymlinks(scratch)
	profile, profileErr := filepath.EvalSymlinks(profile)
	program, programErr := filepath.EvalSymlinks(cmd.Path)
	if err := errors.Join(scratchErr, profileErr, programErr); err != nil {
		return err
	}
	cmd.Env = append(slices.DeleteFunc(cmd.Environ(), rootsOwn.MatchString), "HOME="+home,
		"XAUTHORITY="+filepath.Join(home, ".Xauthority"))
	if !slices.Contains(cmd.Env, "TMPDIR="+home) {
		cmd.Env = append(cmd.Env, "TMPDIR=/tmp")
	}
	// A program may go by the name that it was called by, so a link that the user can reach is kept.
	if closedAbove(cmd.Path) != "" {
		cmd.Path, cmd.Args[0] = program, program
	}
	cmd.Dir = home
	cmd.SysProcAttr.Credential = &syscall.Credential{Uid: browserID, Gid: browserID}
	started := make(chan error)
	go func() {
		// The browser inherits this thread's mounts and limits. It is never unlocked, so nothing else runs on it.
		runtime.LockOSThread()
		started <- func() error {
			if err := reveal(scratch, profile, filepath.Dir(program)); err != nil {
				return err
			}
			if err := handOverProfile(profile); err != nil {
				return err
			}
			// The sandbox may need its setuid helper. Without it, no setuid program is needed.
			if !sandbox {
				_ = unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
			}
			return cmd.Start()
		}()
	}()
	return <-started
}

// capable reports whether this process has all the capabilities, which are among the first 32.
func capable(capabilities ...int) bool {
	var has [2]unix.CapUserData
	err := unix.Capget(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &has[0])
	return err == nil && !slices.ContainsFunc(capabilities, func(c int) bool { return has[0].Effective&(1<<c) == 0 })
}

// ReachesClosedFolders reports whether root's browser can keep its own user with a profile in a folder such as /root.
func ReachesClosedFolders() bool { return capable(unix.CAP_SYS_ADMIN) }

// furnish copies into home the certificates that root's browser would have.
func furnish(home string) error {
	roots, err := os.UserHomeDir()
	if err != nil {
		roots = "/root"
	}
	for _, store := range []string{".pki", ".local/share/pki"} {
		err := os.CopyFS(filepath.Join(home, store), os.DirFS(filepath.Join(roots, store)))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

// shareDisplay copies the key to root's display into the browser's home.
func shareDisplay(home string) {
	roots, _ := os.UserHomeDir()
	// A display may need no key. If it does, the browser says that it cannot open it.
	if key, err := os.ReadFile(cmp.Or(os.Getenv("XAUTHORITY"), filepath.Join(roots, ".Xauthority"))); err == nil {
		_ = os.WriteFile(filepath.Join(home, ".Xauthority"), key, 0o600)
	}
}

// closedAbove returns the topmost folder above path that the browser's user cannot pass through, or "".
func closedAbove(path string) (closed string) {
	for dir := filepath.Dir(path); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if info, err := os.Stat(dir); err == nil && info.Mode()&0o001 == 0 && ownerOf(info) != browserID {
			closed = dir
		}
	}
	return closed
}

// reveal lets the browser reach folders that lie in closed ones. In mounts of this thread's own, each closed folder
// is covered with an empty one, which then gets only what is wanted.
func reveal(folders ...string) error {
	hidden, covers := map[string]*os.File{}, map[string]bool{}
	for _, folder := range folders {
		if closed := closedAbove(folder); closed != "" {
			hidden[folder], covers[closed] = nil, true
		}
	}
	if len(hidden) == 0 {
		return nil
	}
	refused := func(err error) error {
		return fmt.Errorf("no other user can reach %s, and it cannot be mounted for one: %w",
			strings.Join(slices.DeleteFunc(folders, func(f string) bool { _, is := hidden[f]; return !is }), " or "), err)
	}
	if err := unix.Unshare(unix.CLONE_NEWNS); err != nil {
		return refused(err)
	}
	// Without this, the mounts below would spread to the whole machine.
	if err := unix.Mount("", "/", "", unix.MS_REC|unix.MS_SLAVE, ""); err != nil {
		return refused(err)
	}
	unix.Umask(0o022) // the thread has its own since Unshare
	for folder := range hidden {
		opened, err := os.Open(folder)
		if err != nil {
			return err
		}
		defer opened.Close()
		hidden[folder] = opened
	}
	for closed := range covers {
		if err := unix.Mount("tmpfs", closed, "tmpfs", unix.MS_NOSUID|unix.MS_NODEV, "mode=755"); err != nil {
			return refused(err)
		}
	}
	for folder, opened := range hidden {
		if err := os.MkdirAll(folder, 0o755); err != nil {
			return err
		}
		if err := unix.Mount(fmt.Sprintf("/proc/self/fd/%d", opened.Fd()), folder, "", unix.MS_BIND, ""); err != nil {
			return refused(err)
		}
	}
	return nil
}

// handOverProfile is handOver for a folder that the user named, and which may so be anything.
func handOverProfile(profile string) error {
	info, err := os.Stat(profile)
	if err != nil {
		return err
	}
	entries, _ := os.ReadDir(profile)
	isProfile := slices.ContainsFunc(entries, func(e fs.DirEntry) bool {
		return e.Name() == "Local State" || e.Name() == "Default"
	})
	switch owner := ownerOf(info); {
	case owner == browserID:
	case owner != 0:
		return fmt.Errorf("the profile %s is another user's", profile)
	case len(entries) > 0 && !isProfile:
		return fmt.Errorf("%s holds other files than a profile's", profile)
	case isProfile && os.Getenv("XDG_CURRENT_DESKTOP") != "" && os.Getenv("DBUS_SESSION_BUS_ADDRESS") != "":
		return fmt.Errorf("the logins in %s may need root's keyring", profile)
	}
	return handOver(profile, browserID)
}

// takeBack makes a profile root's again. A confined browser, such as a snap, can use no other user's even as root.
func takeBack(profile string) {
	if info, err := os.Stat(profile); err == nil && ownerOf(info) == browserID {
		_ = handOver(profile, 0) // the browser says so if it cannot use the profile
	}
}

// handOver gives a folder and all in it to a user. No link leads it to a file elsewhere.
func handOver(folder string, user int) error {
	root, err := os.OpenRoot(folder)
	if err != nil {
		return err
	}
	defer root.Close()
	return fs.WalkDir(root.FS(), ".", func(path string, _ fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := root.Lstat(path)
		if err != nil || int(ownerOf(info)) == user {
			return err
		}
		if stat, ok := info.Sys().(*syscall.Stat_t); ok && !info.IsDir() && stat.Nlink > 1 {
			return fmt.Errorf("%s has a hard link elsewhere", filepath.Join(folder, path))
		}
		return root.Lchown(path, user, user)
	})
}

func ownerOf(info fs.FileInfo) uint32 {
	if stat, ok := info.Sys().(*syscall.Stat_t); ok {
		return stat.Uid
	}
	return 0
}

// profileInUse reports whether a browser on this machine has the profile open. Chromium would ask that browser over
// a socket, and end it if there is no answer, as there is none from behind another user's or browser's folders.
func profileInUse(profile string) bool {
	lock, _ := os.Readlink(filepath.Join(profile, "SingletonLock"))
	host, _ := os.Hostname()
	id, here := strings.CutPrefix(lock, host+"-")
	line, _ := os.ReadFile(filepath.Join("/proc", id, "cmdline"))
	return here && strings.Contains(strings.ToLower(string(line)), "chrom")
}
