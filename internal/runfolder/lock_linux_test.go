package runfolder

import (
	"os"
	"path/filepath"
	"testing"
)

// NFSv4 refuses an exclusive lock on a descriptor that is not open for writing.
func TestLockFilesAreOpenForWriting(t *testing.T) {
	path, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	f, err := Open(t.Context(), path, run(2, "a"), Options{})
	must(t, err)
	defer func() { must(t, f.Close()) }()
	descriptors, err := filepath.Glob("/proc/self/fd/*")
	must(t, err)
	for _, descriptor := range descriptors {
		if target, _ := os.Readlink(descriptor); target == f.lock.Path() {
			// The link's permissions show the descriptor's access mode.
			if info, err := os.Lstat(descriptor); err != nil || info.Mode()&0o200 == 0 {
				t.Errorf("%s is not open for writing: %v", target, err)
			}
			return
		}
	}
	t.Error("the lock file is not open")
}

func TestAReadOnlyLockFileStillExcludes(t *testing.T) {
	path := filepath.Join(t.TempDir(), "whole.lock")
	must(t, os.WriteFile(path, nil, 0o444))
	first, err := acquireLock(path, true)
	must(t, err)
	defer first.Close()
	if second, err := acquireLock(path, false); second != nil || err != nil {
		t.Errorf("a second lock gives %v, %v", second, err)
	}
}
