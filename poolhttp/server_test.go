package poolhttp_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/lifeguard-pools/lifeguard/pool"
	"github.com/lifeguard-pools/lifeguard/poolhttp"
)

// A site is a real server with one worker, in memory and on a fake clock.
type site struct {
	*testing.T
	pool  *pool.Pool
	calls chan net.Conn
}

func withSite(t *testing.T, writeTimeout time.Duration, h http.HandlerFunc, test func(*site)) {
	synctest.Test(t, func(t *testing.T) {
		s := &site{T: t, pool: newPool(t, pool.Fixed(1, 20)), calls: make(chan net.Conn)}
		server := &http.Server{Handler: poolhttp.Handler(s.pool, h), WriteTimeout: writeTimeout}
		go func() { _ = server.Serve(s) }()
		defer func() { _ = server.Close() }()
		test(s)
	})
}

func (s *site) Addr() net.Addr { return &net.IPAddr{} }
func (s *site) Close() error   { close(s.calls); return nil }

func (s *site) Accept() (net.Conn, error) {
	if conn, ok := <-s.calls; ok {
		return conn, nil
	}
	return nil, net.ErrClosed
}

// occupy holds the worker for a minute.
func (s *site) occupy() {
	if err := s.pool.Execute(s.Context(), func(context.Context) error { time.Sleep(time.Minute); return nil }); err != nil {
		s.Fatal(err)
	}
}

// outcomes are those of the pool once all has settled.
func (s *site) outcomes() pool.Outcomes {
	time.Sleep(time.Hour)
	return s.pool.Stats().Outcomes
}

// send starts a request, of which rest is the headers and what there is of the body.
func (s *site) send(method, rest string) net.Conn {
	client, server := net.Pipe()
	s.Cleanup(func() { _ = client.Close() })
	s.calls <- server
	go func() { _, _ = io.WriteString(client, method+" / HTTP/1.1\r\nHost: shop.test\r\n"+rest) }()
	synctest.Wait()
	return client
}

type answer struct {
	status int
	body   io.Reader
}

func (s *site) response(conn net.Conn) answer {
	response, err := http.ReadResponse(bufio.NewReader(conn), nil)
	if err != nil {
		s.Fatal(err)
	}
	s.Cleanup(func() { _, _ = conn.Close(), response.Body.Close() })
	return answer{response.StatusCode, response.Body}
}

func sized(body string) string { return fmt.Sprintf("Content-Length: %d\r\n\r\n%s", len(body), body) }
func chunk(data string) string { return fmt.Sprintf("%x\r\n%s\r\n", len(data), data) }

const chunked = "Transfer-Encoding: chunked\r\n\r\n"

func TestQueuedRequestsWhoseClientsLeaveAreDropped(t *testing.T) {
	withSite(t, 0, func(http.ResponseWriter, *http.Request) { t.Error("a request ran") }, func(s *site) {
		s.occupy()
		clients := []net.Conn{
			s.send("GET", "\r\n"),
			s.send("POST", sized("small")),
			s.send("PUT", sized(strings.Repeat("x", 64<<10))),
			s.send("POST", chunked+chunk("small")+chunk("")),
			s.send("POST", "Content-Length: 9\r\n\r\nhalf"),
			s.send("POST", chunked+chunk("half")),
			s.send("PUT", sized(strings.Repeat("x", 3<<20))),
			s.send("POST", "Expect: 100-continue\r\n"+sized("sent unasked")),
			s.send("POST", "Expect: 100-continue\r\nContent-Length: 9\r\n\r\n"),
		}
		time.Sleep(2 * time.Second)
		for _, client := range clients {
			_ = client.Close()
		}
		if o := s.outcomes(); o.Expired != uint64(len(clients)) || o.Withdrawn > 0 {
			s.Errorf("outcomes = %+v", o)
		}
	})
}

func TestABodyIsWholeAfterItsWaitInTheQueue(t *testing.T) {
	echo := func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		_, _ = fmt.Fprint(w, string(body), r.Trailer.Get("Sum"), " ", err)
	}
	large := strings.Repeat("0123456789", 20<<10)
	for _, tt := range []struct{ early, late, want string }{
		{sized("small"), "", "small <nil>"},
		{sized(large), "", large + " <nil>"},
		{"Content-Length: 8\r\n\r\nslow", "poke", "slowpoke <nil>"},
		{chunked + chunk(large) + chunk(""), "", large + " <nil>"},
		{chunked + chunk("slow"), chunk("poke") + chunk(""), "slowpoke <nil>"},
		{"Trailer: Sum\r\n" + chunked + chunk("a") + "0\r\nSum: 7\r\n\r\n", "", "a7 <nil>"},
		{chunked + chunk("a") + "nonsense\r\n", "", "a invalid byte in chunk length"},
	} {
		withSite(t, 0, echo, func(s *site) {
			s.occupy()
			client := s.send("POST", tt.early)
			if time.Sleep(2 * time.Minute); tt.late != "" {
				_, _ = io.WriteString(client, tt.late)
			}
			if got, err := io.ReadAll(s.response(client).body); string(got) != tt.want || err != nil {
				s.Errorf("%.60q: got %.60q, %v", tt.early, got, err)
			}
		})
	}
}

func TestAConversationStartsAfterItsWaitInTheQueue(t *testing.T) {
	withSite(t, 0, func(w http.ResponseWriter, r *http.Request) {
		control := http.NewResponseController(w)
		_ = control.EnableFullDuplex()
		for lines := bufio.NewScanner(r.Body); lines.Scan(); _ = control.Flush() {
			_, _ = fmt.Fprintln(w, lines.Text())
		}
	}, func(s *site) {
		s.occupy()
		client := s.send("POST", chunked+chunk("hello\n"))
		if line, err := bufio.NewReader(s.response(client).body).ReadString('\n'); line != "hello\n" {
			s.Errorf("got %q, %v", line, err)
		}
	})
}

func TestAClientIsAskedForItsBodyOnlyAfterALongWait(t *testing.T) {
	for wait, want := range map[time.Duration]int{500 * time.Millisecond: http.StatusNotFound, time.Minute: http.StatusContinue} {
		withSite(t, 0, http.NotFound, func(s *site) {
			s.occupy()
			time.Sleep(time.Minute - wait)
			if got := s.response(s.send("POST", "Expect: 100-continue\r\nContent-Length: 5\r\n\r\n")).status; got != want {
				s.Errorf("after %v the status is %d", wait, got)
			}
			s.outcomes()
		})
	}
}

func TestAnUploadThatStallsInTheQueueDoesNotHoldUpItsHandler(t *testing.T) {
	var client net.Conn
	sent, ran := make(chan struct{}), make(chan struct{}, 1)
	withSite(t, 0, func(http.ResponseWriter, *http.Request) {
		<-sent
		ran <- struct{}{}
		_ = client.Close()
	}, func(s *site) {
		s.occupy()
		client = s.send("POST", "Content-Length: 9\r\n\r\nhalf")
		close(sent)
		if s.outcomes(); len(ran) == 0 {
			s.Error("the worker waits for the body")
		}
	})
}

func TestQueuedUploadsShareABoundedMemory(t *testing.T) {
	const size = 9 << 20 // one fits, and two do not
	withSite(t, 0, func(_ http.ResponseWriter, r *http.Request) { _, _ = io.Copy(io.Discard, r.Body) }, func(s *site) {
		upload := func() (taken int) {
			client := s.send("PUT", fmt.Sprintf("Content-Length: %d\r\n\r\n", size))
			_ = client.SetWriteDeadline(time.Now().Add(time.Second))
			taken, _ = client.Write(make([]byte, size))
			time.AfterFunc(10*time.Second, func() { _ = client.Close() })
			return taken
		}
		for range 2 { // the second time, the first two have given the memory back
			s.occupy()
			if first, second := upload(), upload(); first != size || second == size {
				s.Errorf("%d and %d bytes were read ahead", first, second)
			}
			s.outcomes()
		}
	})
}

func TestARequestThatOutlivesTheWriteTimeoutInTheQueueExpires(t *testing.T) {
	for _, timeout := range []time.Duration{50 * time.Millisecond, time.Second} {
		withSite(t, timeout, func(http.ResponseWriter, *http.Request) { t.Error("it ran") }, func(s *site) {
			s.occupy()
			start := time.Now()
			if got := s.response(s.send("GET", "\r\n")).status; got != http.StatusServiceUnavailable || time.Since(start) != timeout {
				s.Errorf("status %d after %v", got, time.Since(start))
			}
			if o := s.outcomes(); o.Expired != 1 || o.Withdrawn > 0 {
				s.Errorf("after %v: outcomes = %+v", timeout, o)
			}
		})
	}
}

func TestAnAnswerAfterTheWriteTimeoutFailsUnlessItWasPutOff(t *testing.T) {
	for _, putOff := range []bool{false, true} {
		withSite(t, time.Second, func(w http.ResponseWriter, r *http.Request) {
			if putOff {
				_ = http.NewResponseController(w).SetWriteDeadline(time.Time{})
			}
			time.Sleep(time.Minute)
			_, _ = fmt.Fprint(w, "context: ", r.Context().Err())
		}, func(s *site) {
			client := s.send("GET", "Connection: close\r\n\r\n")
			got, _ := io.ReadAll(client)
			if o := s.outcomes(); strings.Contains(string(got), "context: <nil>") != putOff || o.Succeeded == 1 != putOff || o.CalledOff > 0 {
				s.Errorf("put off: %v; the client got %q; outcomes = %+v", putOff, got, o)
			}
		})
	}
}

func TestAStreamThatItsClientEndsIsASuccess(t *testing.T) {
	withSite(t, 0, func(w http.ResponseWriter, r *http.Request) {
		w.(http.Flusher).Flush()
		<-r.Context().Done()
	}, func(s *site) {
		client := s.send("GET", "\r\n")
		s.response(client)
		time.Sleep(time.Minute)
		_ = client.Close()
		if o := s.outcomes(); o.Succeeded != 1 {
			s.Errorf("outcomes = %+v", o)
		}
	})
}

func TestTheWriterKeepsWhatItCanDo(t *testing.T) {
	for name, write := range map[string]func(http.ResponseWriter) error{
		"ReaderFrom": func(w http.ResponseWriter) error {
			_, err := w.(io.ReaderFrom).ReadFrom(strings.NewReader("ok"))
			return err
		},
		"Hijacker": func(w http.ResponseWriter) error {
			conn, _, err := w.(http.Hijacker).Hijack()
			if err != nil {
				return err
			}
			_, _ = io.WriteString(conn, "HTTP/1.1 200 OK\r\n"+sized("ok"))
			return conn.Close()
		},
		"ResponseController": func(w http.ResponseWriter) error {
			control := http.NewResponseController(w)
			_, err := io.WriteString(w, "ok")
			return errors.Join(err, control.SetReadDeadline(time.Time{}), control.SetWriteDeadline(time.Time{}), control.Flush())
		},
	} {
		withSite(t, 0, func(w http.ResponseWriter, _ *http.Request) {
			if err := write(w); err != nil {
				t.Errorf("%s: %v", name, err)
			}
		}, func(s *site) {
			if body, err := io.ReadAll(s.response(s.send("GET", "\r\n")).body); string(body) != "ok" || s.outcomes().Succeeded != 1 {
				s.Errorf("%s: %q, %v; %+v", name, body, err, s.outcomes())
			}
		})
	}
}
