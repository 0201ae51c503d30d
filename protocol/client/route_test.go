package client

import (
	"bufio"
	"context"
	"crypto/tls"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gorilla/websocket"

	"github.com/lifeguard-pools/lifeguard/protocol"
)

// answeredBy returns options whose every connection goes to serve, in memory.
func answeredBy(t *testing.T, serve func(addr string, conn net.Conn)) Options {
	var serving sync.WaitGroup
	t.Cleanup(serving.Wait)
	return Options{Timeout: time.Minute, dial: func(_ context.Context, _, addr string) (net.Conn, error) {
		near, far := net.Pipe()
		serving.Go(func() {
			serve(addr, far)
			_ = far.Close()
		})
		return near, nil
	}}
}

// withProxies runs the calling test again in a process with these variables and
// no other proxy, since net/http reads them only once. It is true in that process.
func withProxies(t *testing.T, env ...string) bool {
	const marker = "CLIENT_TEST_PROXIES"
	if os.Getenv(marker) != "" {
		return true
	}
	child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	child.Env = append([]string{marker + "=1"}, env...)
	if out, err := child.CombinedOutput(); err != nil {
		t.Errorf("%v: %s", err, out)
	}
	return false
}

func TestATokenLeavesTheMachineInClearOnlyIfItsUserSaidSo(t *testing.T) {
	if !withProxies(t) {
		return
	}
	for addr, plain := range map[string]bool{
		"shop.test:7070": false, "192.0.2.1:7070": false, "[2001:db8::1]:7070": false, "shop.test:80/ops": false, "localhost.shop.test:7070": false,
		"ws://shop.test:7070": true, "http://192.0.2.1": true, ":7070": true, "localhost:7070": true, "[::1]:7070": true,
	} {
		heard := make(chan string, 1)
		o := answeredBy(t, func(_ string, conn net.Conn) {
			data := make([]byte, 16<<10)
			n, _ := conn.Read(data)
			heard <- string(data[:n])
			_, _ = io.WriteString(conn, "HTTP/1.1 400 Bad Request\r\n\r\n")
		})
		_, err := Dial(t.Context(), Target{Addr: addr, Token: "hunter2"}, o)
		if got := strings.Contains(<-heard, "hunter2"); got != plain || !plain && !strings.Contains(fmt.Sprint(err), "write ws://") {
			t.Errorf("%s: in clear: %v; %v", addr, got, err)
		}
	}
}

func TestTheEnvironmentsProxyIsUsed(t *testing.T) {
	if !withProxies(t, "HTTPS_PROXY=http://me:pw@proxy.test:3128", "HTTP_PROXY=https://secure-proxy.test", "NO_PROXY=near.test") {
		return
	}
	certified := httptest.NewTLSServer(nil) // only for its certificate, which names example.com
	certified.Close()
	o := answeredBy(t, func(addr string, conn net.Conn) {
		r, err := http.ReadRequest(bufio.NewReader(conn))
		switch {
		case err != nil || addr != "proxy.test:3128" || r.Method != http.MethodConnect || r.Header.Get("Authorization") != "":
			t.Errorf("%s got %+v, %v", addr, r, err)
		case r.Host != "example.com:7070" || r.Header.Get("Proxy-Authorization") != "Basic bWU6cHc=":
			_, _ = io.WriteString(conn, "HTTP/1.1 403\r\n\r\n")
		default:
			_, _ = io.WriteString(conn, "HTTP/1.1 200 OK\r\n\r\n")
			if ws := accept(tls.Server(conn, certified.TLS)); ws != nil {
				_, _, _ = ws.ReadMessage()
			}
		}
	})
	c, err := Dial(t.Context(), Target{Addr: "example.com:7070", Token: "hunter2", CAFile: caFileOf(t, certified)}, o)
	if err != nil {
		t.Fatal(err)
	}
	c.Close()
	if _, err := Dial(t.Context(), Target{Addr: "barred.test:7070"}, o); !strings.Contains(fmt.Sprint(err), "through the proxy proxy.test:3128: it answered 403 Forbidden") {
		t.Errorf("a refusal by the proxy: %v", err)
	}

	for addr, want := range map[string]string{
		"ws://shop.test:7070": "secure-proxy.test:https", "wss://near.test": "near.test:443", "wss://localhost:7070": "localhost:7070", ":7070": "127.0.0.1:7070",
	} {
		o.dial = func(_ context.Context, _, dialled string) (net.Conn, error) {
			return nil, errors.New("dialled " + dialled)
		}
		if _, err := Dial(t.Context(), Target{Addr: addr}, o); !strings.Contains(fmt.Sprint(err), "dialled "+want) {
			t.Errorf("%s: %v, want %s", addr, err, want)
		}
	}
}

func caFileOf(t *testing.T, server *httptest.Server) string {
	path := filepath.Join(t.TempDir(), "ca.pem")
	if err := os.WriteFile(path, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// hijacked is the response writer of a connection that no server stands behind.
type hijacked struct {
	http.ResponseWriter
	conn net.Conn
}

func (h hijacked) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	return h.conn, bufio.NewReadWriter(bufio.NewReader(h.conn), bufio.NewWriter(h.conn)), nil
}

// accept answers a handshake and says hello, or returns nil.
func accept(conn net.Conn) *websocket.Conn {
	r, err := http.ReadRequest(bufio.NewReader(conn))
	if err != nil {
		return nil
	}
	ws, err := new(websocket.Upgrader).Upgrade(hijacked{httptest.NewRecorder(), conn}, r, nil)
	if err != nil || ws.WriteJSON(protocol.Message{Version: protocol.Version, Hello: &protocol.Hello{Interval: time.Second}}) != nil {
		return nil
	}
	return ws
}

func TestFramesFromTheBackOfALongQueueAreNotLive(t *testing.T) {
	for delay, want := range map[time.Duration]Status{time.Second: Live, 20 * time.Second: Stale} {
		synctest.Test(t, func(t *testing.T) {
			o := answeredBy(t, func(_ string, conn net.Conn) {
				ws := accept(conn)
				ws.SetPingHandler(func(payload string) error {
					time.AfterFunc(delay, func() { _ = ws.WriteControl(websocket.PongMessage, []byte(payload), time.Time{}) })
					return nil
				})
				go func() { _, _, _ = ws.ReadMessage() }()
				for ws.WriteJSON(protocol.Message{Version: protocol.Version, Frame: &protocol.Frame{Time: time.Now()}}) == nil {
					time.Sleep(time.Second)
				}
			})
			o.Timeout = DefaultTimeout
			var status Status
			link := Connect(Target{Addr: ":7070"}, o, func(s Status, _ error) { status = s })
			time.Sleep(time.Minute + time.Millisecond)
			if link.Close(); status != want {
				t.Errorf("%v behind, the link is %v", delay, status)
			}
		})
	}
}

func TestASlowLinkKeepsOneStatus(t *testing.T) {
	for frameTime, want := range map[time.Duration]Status{6 * time.Second: Live, 30 * time.Second: Stale} {
		synctest.Test(t, func(t *testing.T) {
			o := answeredBy(t, func(_ string, conn net.Conn) {
				ws := accept(conn)
				go func() { _, _, _ = ws.ReadMessage() }()
				for {
					out, err := ws.NextWriter(websocket.TextMessage)
					if err != nil {
						return
					}
					for range frameTime / time.Second {
						_, _ = io.WriteString(out, strings.Repeat(" ", 8<<10))
						time.Sleep(time.Second)
					}
					_, _ = io.WriteString(out, `{"v":1,"frame":{}}`)
					_ = out.Close()
				}
			})
			o.Timeout = DefaultTimeout
			seen, connections := map[Status]bool{}, 0
			o.OnMessage = func(m protocol.Message) {
				if m.Hello != nil {
					connections++
				}
			}
			link := Connect(Target{Addr: ":7070"}, o, func(s Status, _ error) { seen[s] = true })
			time.Sleep(3*time.Minute + time.Millisecond)
			link.Close()
			time.Sleep(frameTime)
			if delete(seen, Connecting); len(seen) != 1 || !seen[want] || connections != 1 {
				t.Errorf("with frames that take %v, the link has been %v, over %d connections", frameTime, seen, connections)
			}
		})
	}
}

func TestHalfOpenLinkGoesStaleAndIsReplaced(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var connections, commands atomic.Int32
		o := answeredBy(t, func(_ string, conn net.Conn) {
			ws, frame := accept(conn), protocol.Message{Version: protocol.Version, Frame: new(protocol.Frame)}
			if connections.Add(1) == 1 {
				_ = ws.WriteJSON(frame)
				_, _ = io.Copy(io.Discard, conn) // from here on, all is lost
				return
			}
			go func() {
				if _, _, err := ws.ReadMessage(); err == nil {
					commands.Add(1)
				}
			}()
			for ws.WriteJSON(frame) == nil {
				time.Sleep(time.Second)
			}
		})
		o.Timeout = DefaultTimeout
		var story []string
		link := Connect(Target{Addr: ":7070"}, o, func(s Status, err error) { story = append(story, fmt.Sprint(s, ": ", err)) })
		synctest.Wait()
		if _, err := link.Do(t.Context(), protocol.Command{Op: protocol.OpRenew}); !errors.Is(err, ErrSilent) || !errors.Is(err, ErrOutcomeUnknown) {
			t.Errorf("a command into the void: %v", err)
		}
		time.Sleep(time.Minute)
		link.Close()
		want := []string{"live: <nil>", "stale: the agent has sent no sample for over 4 s", "stale: nothing came from the agent for 15 s", "live: <nil>"}
		if !slices.Equal(story, want) || commands.Load() != 0 {
			t.Errorf("the link was %q, and sent the lost command %d times more", story, commands.Load())
		}
	})
}
