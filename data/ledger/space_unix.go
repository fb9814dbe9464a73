//go:build unix

package ledger

import "golang.org/x/sys/unix"

func systemSpace(folder string) (free, total int64, err error) {
	var disk unix.Statfs_t
	err = unix.Statfs(folder, &disk)
	block := uint64(disk.Bsize) // its type differs between systems
	return int64(disk.Bavail * block), int64(disk.Blocks * block), err
}
