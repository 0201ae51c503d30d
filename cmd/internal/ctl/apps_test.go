package ctl_test

import "testing"

func TestAFleetIsGroupedByAppAndItsSickOnesAreNamed(t *testing.T) {
	mixedApps(t)
	run(t, "stats --saved").exits(0).prints("3 of billing, 1 of scanner", "not answering · billing ", ": undersized · billing ")
}
