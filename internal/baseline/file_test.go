package baseline

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

func TestAWriteKeepsTheGroupThatMayRead(t *testing.T) {
	path := filepath.Join(t.TempDir(), "baseline.yaml")
	if err := os.WriteFile(path, nil, 0o640); err != nil {
		t.Fatal(err)
	}
	// Root may give any group, and another user one of its own.
	groups, _ := os.Getgroups()
	for _, group := range append(groups, 65534) {
		if os.Chown(path, -1, group) != nil {
			continue
		}
		var stat syscall.Stat_t
		if err := errors.Join(new(Baseline).Write(path), syscall.Stat(path, &stat)); err != nil || int(stat.Gid) != group {
			t.Errorf("the group %d became %d: %v", group, stat.Gid, err)
		}
	}
}
