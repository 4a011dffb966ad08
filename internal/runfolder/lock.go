package runfolder

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"syscall"

	"github.com/gofrs/flock"
)

const lockSuffix = ".lock"

// acquireLock takes an exclusive lock on a file, which it creates with the permissions of any other file, so that users
// can share a directory. Unless it is blocking, it returns nil if another process holds the lock.
//
// NFS grants an exclusive lock only on a file that is open for writing. A file that cannot be opened so, as in a
// read-only run, is opened for reading, and on NFS gets a shared lock. That still excludes every writer.
func acquireLock(path string, blocking bool) (*flock.Flock, error) {
	attempt := func(access int, shared bool) (lock *flock.Flock, err error) {
		lock = flock.New(path, flock.SetFlag(os.O_CREATE|access), flock.SetPermissions(0o666))
		acquired := true
		switch {
		case blocking && shared:
			err = lock.RLock()
		case blocking:
			err = lock.Lock()
		case shared:
			acquired, err = lock.TryRLock()
		default:
			acquired, err = lock.TryLock()
		}
		if err != nil || !acquired {
			return nil, err
		}
		return lock, nil
	}
	lock, err := attempt(os.O_RDWR, false)
	if errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS) {
		if lock, err = attempt(os.O_RDONLY, false); err != nil {
			lock, err = attempt(os.O_RDONLY, true)
		}
	}
	if err != nil {
		return nil, lockError(path, err)
	}
	return lock, nil
}

// lockSetup excludes other processes while the manifest is read and changed.
func (f *Folder) lockSetup() (*flock.Flock, error) {
	return acquireLock(f.getJournalPath("setup"), true)
}

func lockError(path string, err error) error {
	if e, ok := errors.AsType[*fs.PathError](err); ok && e.Op == "open" {
		return fmt.Errorf("cannot open the lock file %s: %w; "+
			"ask the folder's owner for access, or choose another --out",
			path, e.Err)
	}
	return fmt.Errorf("cannot lock %s: %w; this file system seems to have no file locks, which keep runs apart: "+
		"mount it with them (on Lustre, -o flock), or choose an --out on another one", path, err)
}

// takeLock locks this shard's work, unless some of it, or with alone any work, is being done already.
func (f *Folder) takeLock(alone bool) error {
	entries, err := os.ReadDir(f.getJournalPath(""))
	if err != nil {
		return err
	}
	for _, entry := range entries {
		name, isLock := strings.CutSuffix(entry.Name(), lockSuffix)
		if !isLock || !alone && f.shard.disjoint(name) {
			continue
		}
		other, err := acquireLock(f.getJournalPath(entry.Name()), false)
		if err != nil {
			return err
		}
		if other == nil {
			return fmt.Errorf("another hopbar is working in %s (%s); wait for it, or choose another --out",
				f.Path, name)
		}
		if err := other.Close(); err != nil {
			return lockError(other.Path(), err)
		}
	}
	f.lock, err = acquireLock(f.getJournalPath(f.shard.name()+lockSuffix), true)
	return err
}
