//go:build unix

package ledger

import "golang.org/x/sys/unix"

func systemSpace(folder string) (free, total int64, err error) {
	var disk unix.Statfs_t
	err = unix.Statfs(folder, &disk)
	return int64(disk.Bavail) * int64(disk.Bsize), int64(disk.Blocks) * int64(disk.Bsize), err
}
