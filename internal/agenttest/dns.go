package agenttest

import (
	"context"
	"encoding/binary"
	"io"
	"net"
	"net/netip"
	"slices"
	"strings"
	"sync"
)

// Service is the one name that a [Zone] knows.
const Service = "shop.test"

// A Zone is a DNS server in memory. It is safe for concurrent use.
type Zone struct {
	mu      sync.Mutex
	addrs   []netip.Addr
	failing bool
}

// List gives [Service] these addresses. With none, the name does not exist.
func (z *Zone) List(addrs ...string) {
	z.mu.Lock()
	defer z.mu.Unlock()
	z.addrs, z.failing = nil, false
	for _, addr := range addrs {
		z.addrs = append(z.addrs, netip.MustParseAddr(addr))
	}
}

// Fail has every query fail until the next List.
func (z *Zone) Fail() {
	z.mu.Lock()
	defer z.mu.Unlock()
	z.failing = true
}

// Resolver returns one that asks only z.
func (z *Zone) Resolver() *net.Resolver {
	return &net.Resolver{PreferGo: true, Dial: func(context.Context, string, string) (net.Conn, error) {
		near, far := net.Pipe()
		go func() {
			defer func() { _ = far.Close() }()
			var size uint16
			if binary.Read(far, binary.BigEndian, &size) != nil {
				return
			}
			if query, err := io.ReadAll(io.LimitReader(far, int64(size))); err == nil {
				answer := z.answer(query)
				_, _ = far.Write(append(binary.BigEndian.AppendUint16(nil, uint16(len(answer))), answer...))
			}
		}()
		return near, nil
	}}
}

// answer follows RFC 1035, section 4.1.
func (z *Zone) answer(query []byte) []byte {
	const headerSize, typeA, typeAAAA, serverFailure, noSuchName = 12, 1, 28, 2, 3
	var labels []string
	end := headerSize
	for ; query[end] != 0; end += 1 + int(query[end]) {
		labels = append(labels, string(query[end+1:][:query[end]]))
	}
	kind := query[end+2]
	// It has the query's ID and question, and says that it is an authoritative answer.
	answer := slices.Concat(query[:2], []byte{0x85, 0x80, 0, 1, 0, 0, 0, 0, 0, 0}, query[headerSize:end+5])

	z.mu.Lock()
	defer z.mu.Unlock()
	switch {
	case z.failing:
		answer[3] |= serverFailure
	case strings.Join(labels, ".") != Service || z.addrs == nil:
		answer[3] |= noSuchName
	default:
		for _, addr := range z.addrs {
			if kind == typeA && addr.Is4() || kind == typeAAAA && addr.Is6() {
				answer[7]++
				answer = slices.Concat(answer, []byte{0xc0, headerSize, 0, kind, 0, 1, 0, 0, 0, 5, 0, byte(addr.BitLen() / 8)}, addr.AsSlice())
			}
		}
	}
	return answer
}
