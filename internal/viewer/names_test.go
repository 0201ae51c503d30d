package viewer

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"io"
	"log"
	"net"
	"net/http"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/lifeguard-pools/lifeguard/internal/agenttest"
	"github.com/lifeguard-pools/lifeguard/protocol"
	"github.com/lifeguard-pools/lifeguard/protocol/client"
)

// Each pod has a loopback address of its own, and all have one port.
const podA, podB, podC = "127.0.16.1", "127.0.16.2", "127.0.16.3"

// A cluster has pods behind one name, with a certificate that has only that name.
type cluster struct {
	*testing.T
	agenttest.Zone
	m    *Monitor
	port string
	cert tls.Certificate
}

func newCluster(t *testing.T, only ...netip.Addr) *cluster {
	c := &cluster{T: t, port: "0"}
	public, private, _ := ed25519.GenerateKey(nil)
	template := &x509.Certificate{DNSNames: []string{agenttest.Service}, NotAfter: time.Now().Add(time.Hour)}
	c.cert = tls.Certificate{Certificate: [][]byte{must(x509.CreateCertificate(rand.Reader, template, template, public, private))}, PrivateKey: private}
	c.m = New(Options{Timeout: 5 * time.Minute, Resolver: c.Resolver(), Only: only})
	t.Cleanup(c.m.Close)
	return c
}

func (c *cluster) pod(addrs ...string) *agenttest.Agent {
	a := agenttest.Start(c.T, orders())
	for _, addr := range addrs {
		listener, err := net.Listen("tcp", net.JoinHostPort(addr, c.port))
		if err != nil {
			c.Skipf("this system has no further loopback addresses: %v", err)
		}
		_, c.port, _ = net.SplitHostPort(listener.Addr().String())
		server := &http.Server{ReadHeaderTimeout: time.Minute, ErrorLog: log.New(io.Discard, "", 0), Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if !strings.HasPrefix(r.Host, agenttest.Service+":") {
				c.Errorf("a pod was asked for the host %q", r.Host)
			}
			a.ServeHTTP(w, r)
		})}
		go func() {
			_ = server.Serve(tls.NewListener(listener, &tls.Config{Certificates: []tls.Certificate{c.cert}, MinVersion: tls.VersionTLS13}))
		}()
		c.Cleanup(func() { _ = server.Close() })
	}
	return a
}

func (c *cluster) connect(token string) ID {
	ca := filepath.Join(c.TempDir(), "ca.pem")
	if err := os.WriteFile(ca, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: c.cert.Certificate[0]}), 0o600); err != nil {
		c.Fatal(err)
	}
	return must(c.m.Connect(client.Target{Addr: agenttest.Service + ":" + c.port, Token: token, CAFile: ca}))
}

// shows looks the name up until the instances are in these states, by address.
func (c *cluster) shows(want ...string) {
	c.Helper()
	var got []string
	defer func() {
		if c.Failed() {
			c.Logf("the instances are %q", got)
		}
	}()
	agenttest.Eventually(c.T, strings.Join(want, ", "), func() bool {
		for _, n := range c.m.names { // only the test changes the map
			c.m.lookUp(c.Context(), n, agenttest.Service)
		}
		got = nil
		for _, in := range c.m.Instances() {
			switch {
			case in.Ended:
				got = append(got, in.IP.String()+" ended")
			case in.Status != Live || in.Synced:
				got = append(got, in.IP.String()+" "+in.Status.String())
			}
		}
		slices.Sort(got)
		return slices.Equal(got, want)
	})
}

func TestANamesAddressesAreFollowedAsTheyComeAndGo(t *testing.T) {
	c := newCluster(t)
	a, b := c.pod(podA), c.pod(podB)
	c.List(podA, podB)
	id := c.connect("wrong")
	c.shows(podA+" refused", podB+" refused")
	c.connect(agenttest.Token)
	c.shows(podA+" live", podB+" live")

	c.Fail()
	b.Stop()
	c.shows(podA+" live", podB+" stale")
	b.Resume()
	c.shows(podA+" live", podB+" live")

	c.List() // as when no pod is ready
	c.shows(podA+" live", podB+" live")
	c.List(podB)
	a.Stop()
	c.shows(podA+" ended", podB+" live")

	c.pod(podC)
	c.List(podB, podC)
	c.shows(podB+" live", podC+" live")
	if restarts := Only(c.m.Events(""), Event.IsRestart); len(restarts) != 1 || restarts[0].Instance != id {
		t.Errorf("the new pod has not taken the old one's place: %v", restarts)
	}

	c.m.Remove(c.m.Instances()[1].ID)
	c.shows()
}

func TestWaitingForANameWaitsForAllItsAddresses(t *testing.T) {
	c := newCluster(t)
	c.pod(podA)
	c.pod(podB)
	c.List(podA, podB, podC)
	c.connect(agenttest.Token)
	if err := c.m.Wait(t.Context()); err == nil || !strings.Contains(err.Error(), " at "+podC+": cannot be reached") {
		t.Errorf("the address with no agent gives %v", err)
	}
	if p := poolOf(t, c.m); len(p.Members) != 2 || len(p.Unheard) != 1 {
		t.Errorf("%d members and %d unheard, want 2 and 1", len(p.Members), len(p.Unheard))
	}
}

func TestARollingDeployLosesAChangeToThePodThatCameInItsPlace(t *testing.T) {
	c := newCluster(t)
	old := c.pod(podB)
	c.List(podB)
	id := c.connect(agenttest.Token)
	c.shows(podB + " live")
	must(c.m.Do(t.Context(), id, setMax(16)))

	c.pod(podA)
	c.List(podA, podB)
	c.shows(podA+" live", podB+" live")
	if in, _ := c.m.Instance(id); in.Hello.Run != old.Frame().Run || slices.ContainsFunc(c.m.Events(""), Event.IsLost) {
		t.Errorf("the first instance has moved to another pod, or has lost its change")
	}
	c.List(podA)
	old.Stop()
	c.shows(podA+" live", podB+" ended")
	if lost := Only(c.m.Events(""), Event.CanRepeat); len(lost) != 1 || lost[0].Loss.Instance == id || lost[0].Loss.Patch.String() != "max 16" {
		t.Errorf("lost: %+v", lost)
	}
}

func TestOneAgentWithSeveralAddressesIsOneInstance(t *testing.T) {
	for name, tt := range map[string]struct{ listens, listed []string }{
		"a dual-stack host": {[]string{podA}, []string{podA, "::1"}},
		"two interfaces":    {[]string{podA, podB}, []string{podA, podB}},
	} {
		t.Run(name, func(t *testing.T) {
			c := newCluster(t)
			a := c.pod(tt.listens...)
			c.List(tt.listed...)
			c.connect(agenttest.Token)
			if err := c.m.Wait(t.Context()); err != nil {
				t.Fatal(err)
			}
			a.Emit(protocol.Event{Pool: "orders", Alert: &protocol.Alert{Kind: protocol.AlertStall}})
			a.Step(nil)
			for _, in := range c.m.instances {
				caughtUp(t, c.m, in.id, a)
			}
			if all, alerts := c.m.Instances(), c.m.TakeAlerts(); len(all) != 1 || all[0].Label != "shop" || len(alerts) != 1 {
				t.Errorf("%d instances, the first named %q, with %d alerts", len(all), all[0].Label, len(alerts))
			}
		})
	}
	if name := (client.Target{Addr: "localhost:7070"}).Name(); name != "" {
		t.Errorf("%q would be spread over its addresses", name)
	}
}

func TestADualStackServiceHasAnInstanceForEachPod(t *testing.T) {
	c := newCluster(t)
	c.pod(podA)
	c.pod(podB)
	c.List(podA, podB, "::1")
	c.connect(agenttest.Token)
	c.shows(podA+" live", podB+" live")
}

func TestOnlyTheAddressesThatAreAskedForAreFollowed(t *testing.T) {
	for only, want := range map[string]string{podB: podB + " live", podC: podC + " ended"} {
		c := newCluster(t, netip.MustParseAddr(only))
		c.pod(podA, podB, podC)
		c.List(podA, podB)
		c.connect(agenttest.Token)
		c.shows(want)
	}
}
