package agent

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/lifeguard-pools/lifeguard/internal/agenttest"
	"github.com/lifeguard-pools/lifeguard/internal/discovery"
	"github.com/lifeguard-pools/lifeguard/pool"
	"github.com/lifeguard-pools/lifeguard/protocol"
	"github.com/lifeguard-pools/lifeguard/protocol/client"
)

// wantStatus connects to a's own address, under the given Host and Origin.
func wantStatus(t *testing.T, a *Agent, host, origin string, want int) {
	t.Helper()
	header := bearer(a.Token())
	header.Set("Host", host)
	if origin != "" {
		header.Set("Origin", origin)
	}
	if _, status, body := knock(t, direct, wsURL(a), header); status != want || strings.Contains(body, "orders") {
		t.Errorf("Host %q, Origin %q: %d %s, want %d", host, origin, status, body, want)
	}
}

func TestAReboundNameIsRefused(t *testing.T) {
	a := open(t, Start, Config{}, newPool(t, "orders", pool.Fixed(1, 1)))
	host, port, _ := net.SplitHostPort(a.Addr())
	if !net.ParseIP(host).IsLoopback() {
		t.Errorf("the agent listens at %s", a.Addr())
	}
	for _, name := range []string{"other.test", "other.test:" + port, "localhost.other.test", "127.0.0.1.other.test"} {
		wantStatus(t, a, name, "http://"+name, http.StatusForbidden)
		wantStatus(t, a, name, "", http.StatusForbidden)
	}
	for _, name := range []string{"localhost:1", "LOCALHOST.", "[::1]:1", "10.1.2.3:7070"} {
		wantStatus(t, a, name, "", http.StatusSwitchingProtocols)
	}
}

func TestOtherOriginsAreRefused(t *testing.T) {
	a := open(t, Start, Config{}, newPool(t, "orders", pool.Fixed(1, 1)))
	for _, origin := range []string{"http://other.test", "http://localhost.other.test", "null", "http://127.0.0.1:1", "http://" + a.Addr() + "@other.test"} {
		wantStatus(t, a, a.Addr(), origin, http.StatusForbidden)
	}
	wantStatus(t, a, a.Addr(), "http://"+a.Addr(), http.StatusSwitchingProtocols)
	resizeThrough(t, a, client.Target{Addr: a.Addr()})
}

func TestAllowedHosts(t *testing.T) {
	a := open(t, Start, Config{AllowedHosts: []string{" Shop.Test:443 ", "https://ops.test/lifeguard", "*.pods.test"}})
	for _, name := range []string{"shop.test", "ops.test:8443", "a.b.pods.test"} {
		wantStatus(t, a, name, "", http.StatusSwitchingProtocols)
	}
	for _, name := range []string{"a.shop.test", "pods.test", "otherpods.test"} {
		wantStatus(t, a, name, "", http.StatusForbidden)
	}
}

func TestTokens(t *testing.T) {
	for _, c := range []Config{{}, {Token: "full-secret", ViewToken: "view-secret"}} {
		var log, heard journal
		c.Logger = log.logger()
		orders := newPool(t, "orders", pool.Fixed(4, 10))
		a := open(t, Start, c, orders)
		for _, value := range []string{"", "Bearer", "Bearer ", "Bearer wrong", "Bearer " + a.Token() + "x", "Bearer " + a.Token()[1:], "Basic " + a.Token(), a.Token()} {
			_, status, body := knock(t, direct, wsURL(a)+"?token="+a.Token(), http.Header{"Authorization": {value}})
			if _, _ = heard.Write([]byte(body)); status != http.StatusUnauthorized || strings.Contains(body, "orders") {
				t.Errorf("Authorization %q: %d %s", value, status, body)
			}
		}
		if c.ViewToken != "" {
			p := connectBy(t, direct, wsURL(a), c.ViewToken)
			p.heard = func(data []byte) { _, _ = heard.Write(data) }
			if m, _ := p.receive(); !m.Hello.ViewOnly || p.ask(`{"v":1,"op":"workers","pool":"orders"}`).Workers == nil {
				t.Errorf("hello = %+v, or the workers are hidden", m.Hello)
			}
			for _, op := range []string{"set", "renew", "keep", "undo", "cancel"} {
				if r := p.ask(strings.Replace(resize(1, 16), "set", op, 1)).Refusal; r == nil || r.Code != protocol.CodeViewOnly {
					t.Errorf("%s: refusal = %v", op, r)
				}
			}
		}
		check(a.Close())
		all := log.String() + heard.String()
		if orders.Settings().MaxWorkers != 4 || len(a.Token()) < 11 || strings.Contains(all, a.Token()) || strings.Contains(all, "view-secret") {
			t.Errorf("max is %d, and this was said: %s", orders.Settings().MaxWorkers, all)
		}
		if !strings.Contains(log.String(), "viewer refused") {
			t.Errorf("log = %s", &log)
		}
	}
}

// resizeThrough has the real client grow the agent's first pool by one.
func resizeThrough(t *testing.T, a *Agent, target client.Target) {
	t.Helper()
	target.Token = a.Token()
	conn, err := client.Dial(t.Context(), target, client.Options{Timeout: patience})
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	p := a.Pools()[0]
	want := p.Settings().MaxWorkers + 1
	if _, err := conn.Do(t.Context(), protocol.Command{Op: protocol.OpSet, Pool: p.Name(), Patch: protocol.Patch{MaxWorkers: &want}}); err != nil || p.Settings().MaxWorkers != want {
		t.Errorf("through %v: max is %d, want %d: %v", target, p.Settings().MaxWorkers, want, err)
	}
}

// ownCA returns a certificate for localhost and shop.test, and the file of the CA that signed it.
func ownCA(t *testing.T) (*tls.Config, string) {
	caKey, key := must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader)), must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	ca := &x509.Certificate{NotAfter: time.Now().Add(time.Hour), IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign}
	ca.Subject.CommonName = "test CA"
	file := filepath.Join(t.TempDir(), "ca.pem")
	check(os.WriteFile(file, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: must(x509.CreateCertificate(rand.Reader, ca, ca, caKey.Public(), caKey))}), 0o600))
	leaf := must(x509.CreateCertificate(rand.Reader, &x509.Certificate{NotAfter: ca.NotAfter, DNSNames: []string{"localhost", "shop.test"}}, ca, key.Public(), caKey))
	return &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{leaf}, PrivateKey: key}}, NextProtos: []string{"h2"}}, file
}

func TestATokenFromAFileWithAByteOrderMarkLocksNobodyOut(t *testing.T) {
	t.Setenv(discovery.DirEnv, t.TempDir())
	t.Setenv(viewTokenEnv, "\ufeffview-secret\r\n")
	const asSaved = "\ufefffull-secret\r\n"
	a := open(t, Start, Config{Token: asSaved})
	for _, target := range []client.Target{
		client.Local(must(discovery.List())[0]), {Addr: a.Addr(), Token: asSaved}, {Addr: a.Addr(), Token: "full-secret"}, {Addr: a.Addr(), Token: "view-secret"},
	} {
		conn, err := client.Dial(t.Context(), target, client.Options{Timeout: patience})
		if err != nil {
			t.Fatalf("with %q: %v", target.Token, err)
		}
		conn.Close()
	}
}

func TestTLSWithTheUsersOwnCA(t *testing.T) {
	t.Setenv(discovery.DirEnv, t.TempDir())
	config, caFile := ownCA(t)
	a := open(t, Start, Config{TLS: config}, newPool(t, "orders", pool.Fixed(1, 1)))
	addr := strings.Replace(a.Addr(), "127.0.0.1", "localhost", 1)
	resizeThrough(t, a, client.Target{Addr: addr, CAFile: caFile})
	resizeThrough(t, a, client.Local(must(discovery.List())[0]))
	r, w := httptest.NewRequest(http.MethodGet, "https://shop.test/ws", nil), httptest.NewRecorder()
	if a.ServeHTTP(w, r); w.Code != http.StatusUnauthorized {
		t.Errorf("under the certificate's name: %d %s", w.Code, w.Body)
	}

	_, otherCA := ownCA(t)
	for _, target := range []client.Target{{Addr: addr, CAFile: otherCA}, {Addr: "wss://" + addr}, {Addr: "ws://" + addr}} {
		target.Token = a.Token()
		if _, err := client.Dial(t.Context(), target, client.Options{Timeout: patience}); err == nil {
			t.Errorf("connected to %v", target)
		}
	}
	if _, err := Start(Config{TLS: &tls.Config{}}); err == nil {
		t.Error("started with no certificate")
	}
}

func TestAPortForward(t *testing.T) {
	a := open(t, Start, Config{}, newPool(t, "orders", pool.Fixed(1, 1)))
	_, port, _ := net.SplitHostPort(agenttest.StartRelay(t, a.Addr()).Addr())
	resizeThrough(t, a, client.Target{Addr: "localhost:" + port})
	resizeThrough(t, a, client.Target{Addr: ":" + port})
}

// wrapped is what a logging middleware hands on.
type wrapped struct{ http.ResponseWriter }

func (w wrapped) Unwrap() http.ResponseWriter { return w.ResponseWriter }

func TestMountedUnderAPathBehindAReverseProxy(t *testing.T) {
	t.Setenv(discovery.DirEnv, t.TempDir())
	a := open(t, New, Config{}, newPool(t, "orders", pool.Fixed(1, 1)))
	mux := http.NewServeMux()
	mux.HandleFunc("/lifeguard/ws", func(w http.ResponseWriter, r *http.Request) { a.ServeHTTP(wrapped{w}, r) })
	app := httptest.NewServer(mux)
	defer app.Close()

	proxy := httptest.NewUnstartedServer(http.StripPrefix("/shop", httputil.NewSingleHostReverseProxy(must(url.Parse(app.URL)))))
	var caFile string
	proxy.TLS, caFile = ownCA(t)
	proxy.TLS.NextProtos = nil
	proxy.StartTLS()
	defer proxy.Close()
	resizeThrough(t, a, client.Target{Addr: strings.Replace(proxy.URL, "127.0.0.1", "localhost", 1) + "/shop/lifeguard/ws", CAFile: caFile})

	if a.Addr() != "" || len(must(discovery.List())) > 0 {
		t.Errorf("a mounted agent has the address %q", a.Addr())
	}
	check(a.Close())
	if _, status, _ := knock(t, direct, "ws"+strings.TrimPrefix(app.URL, "http")+"/lifeguard/ws", bearer(a.Token())); status != http.StatusServiceUnavailable {
		t.Errorf("after Close the status is %d", status)
	}
}

func TestAMountedAgentWantsTLSFromOtherMachines(t *testing.T) {
	for _, tt := range []struct {
		url, from string
		allowed   bool
		says      string
	}{
		{"http://localhost/ws", "192.0.2.1:5", false, "refuses plain text"},
		{"http://localhost/ws", "192.0.2.1:5", true, "WebSocket only"},
		{"https://localhost/ws", "192.0.2.1:5", false, "WebSocket only"},
		{"http://localhost/ws", "[::ffff:127.0.0.1]:5", false, "WebSocket only"},
		{"http://localhost/ws?history=soon", "[::1]:5", false, `history="soon" is not a length of time`},
	} {
		a := open(t, New, Config{AllowPlainText: tt.allowed})
		r, w := httptest.NewRequest(http.MethodGet, tt.url, nil), httptest.NewRecorder()
		r.RemoteAddr, r.Header = tt.from, bearer(a.Token())
		if a.ServeHTTP(w, r); !strings.Contains(w.Body.String(), tt.says) {
			t.Errorf("%+v: %d %s", tt, w.Code, w.Body)
		}
	}
}

func TestIdleConnectionsLockNobodyOut(t *testing.T) {
	a := open(t, Start, Config{})
	var first net.Conn
	for i := range 128 + 1 {
		conn := must(net.Dial("tcp", a.Addr()))
		defer func() { _ = conn.Close() }()
		if i == 0 {
			first = conn
		}
	}
	connect(t, a).until(isFrame)
	check(first.SetReadDeadline(time.Now().Add(5 * time.Second)))
	if _, err := first.Read(make([]byte, 1)); err == nil || errors.Is(err, os.ErrDeadlineExceeded) {
		t.Errorf("the oldest idle connection is still open: %v", err)
	}
}
