package gui

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"fyne.io/fyne/v2"

	"github.com/lifeguard-pools/lifeguard/internal/agenttest"
	"github.com/lifeguard-pools/lifeguard/internal/saved"
	"github.com/lifeguard-pools/lifeguard/internal/saved/savedtest"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// remembering returns options whose connections are kept in a file of the test's.
func remembering(t *testing.T) (o Options, file string, list func() string) {
	file, keyring := filepath.Join(t.TempDir(), "connections.json"), new(savedtest.Keyring)
	o.OpenSaved = func() (*saved.Connections, error) { return saved.Open(file, keyring) }
	return o, file, func() string {
		known, err := o.OpenSaved()
		if err != nil {
			t.Fatal(err)
		}
		var addrs []string
		for _, c := range known.List() {
			if token, _ := keyring.Get(t.Context(), c.Addr); token == agenttest.Token {
				addrs = append(addrs, strings.TrimSuffix(strings.TrimPrefix(c.Addr, "ws://"), protocol.Path))
			}
		}
		return strings.Join(addrs, ",")
	}
}

func TestConnectIsRefusedCorrectedAndRemembered(t *testing.T) {
	a := shop(t)
	o, _, remembered := remembering(t)
	f := open(t, o)
	f.tap("Connect to a remote app…")
	f.enter("shop")
	f.shows("the port is missing")
	f.enter(" "+a.Addr()+" ", "wrong")
	f.shows("wants a token")
	f.tap("Enter token…")
	f.enter(agenttest.Token)
	f.shows("All healthy")
	f.until("it to be remembered", func() bool { return remembered() == a.Addr() })

	next := open(t, o)
	next.shows("All healthy")
	a.Stop()
	next.tap("Remove")
	next.shows("No apps yet")
	next.until("it to be forgotten", func() bool { return remembered() == "" })
}

func TestCorrectedAddressReplacesTheOldOnlyOnceItWorks(t *testing.T) {
	old, silent, moved := shop(t), shop(t), app(t, "moved")
	silent.Stop()
	o, _, remembered := remembering(t)
	f := open(t, o)
	f.press(fyne.KeyN)
	f.enter(old.Addr(), agenttest.Token)
	f.until("it to be remembered", func() bool { return remembered() == old.Addr() })

	old.Stop()
	f.tap("Edit connection…")
	f.enter(silent.Addr())
	f.shows(silent.Addr() + " cannot be reached")
	if got := remembered(); got != old.Addr() {
		t.Errorf("after a slip of typing %q is remembered, want %s", got, old.Addr())
	}
	f.tap("Edit connection…")
	f.enter(moved.Addr())
	f.until("the new address to take its place", func() bool { return remembered() == moved.Addr() })
}

func TestNothingIsDialledWhileTheSavedConnectionsCannotBeRead(t *testing.T) {
	a := shop(t)
	o, file, _ := remembering(t)
	if err := os.WriteFile(file, []byte(`{"version": 1, "connections": [{"addr": "`+a.Addr()+`", "ca_file": "ca.pem"}]}`), 0o600); err != nil {
		t.Fatal(err)
	}
	f := open(t, o)
	f.shows("ca_file")
	f.press(fyne.KeyN)
	f.enter(a.Addr(), agenttest.Token)
	if f.shows("ca_file"); len(f.live.Instances()) > 0 {
		t.Error("the address was dialled, though the file may ask for TLS")
	}

	if err := os.Remove(file); err != nil {
		t.Fatal(err)
	}
	f.tap("Connect")
	f.shows("All healthy")
}
