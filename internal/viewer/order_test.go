package viewer

import (
	"cmp"
	"testing"
)

func TestNamesAreOrderedAsPeopleCount(t *testing.T) {
	ordered := []string{
		"", "9", "10", "api", "Billing", "billing", "shard-1-b", "shard-02-a", "shard-2-a", "shard-2-b", "tenant", "tenant-2", "Tenant-3", "tenant-10",
		"tenant-99999999999999999999", "tenant-100000000000000000000", "tenant-a", "Übung", "\xfe", "\xff",
	}
	for i, a := range ordered {
		for j, b := range ordered {
			if got := cmp.Compare(CompareNames(a, b), 0); got != cmp.Compare(i, j) {
				t.Errorf("CompareNames(%q, %q) has the sign %d", a, b, got)
			}
		}
	}
}
