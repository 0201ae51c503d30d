package record

import "math/bits"

// Bits fill each byte from the lowest.

type bitWriter struct {
	bytes   []byte
	pending uint64
	count   uint // of pending bits, below 8
}

// put writes the low n bits of v.
func (w *bitWriter) put(v uint64, n uint) {
	if n > 32 {
		w.put(v, 32)
		v, n = v>>32, n-32
	}
	w.pending |= v & (1<<n - 1) << w.count
	for w.count += n; w.count >= 8; w.count -= 8 {
		w.bytes, w.pending = append(w.bytes, byte(w.pending)), w.pending>>8
	}
}

// putDelta writes v, which is at least 1, in Elias's delta code.
func (w *bitWriter) putDelta(v uint64) {
	length := uint(bits.Len64(v))
	zeros := uint(bits.Len(length)) - 1
	w.put(1<<zeros, zeros+1)
	w.put(uint64(length), zeros)
	w.put(v, length-1)
}

// riceEscape is the number of zeros that announce a value too large for the code.
const riceEscape = 12

// putRice writes v in the Rice code with k low bits.
func (w *bitWriter) putRice(v uint64, k uint) {
	if high := v >> k; high < riceEscape {
		w.put(1<<high, uint(high)+1)
		w.put(v, k)
		return
	}
	w.put(0, riceEscape)
	w.putDelta(v)
}

// finish returns what was written, valid until the next put, and starts again.
func (w *bitWriter) finish() []byte {
	w.put(0, -w.count%8)
	written := w.bytes
	w.bytes = w.bytes[:0]
	return written
}

// A bitReader reads zeros past its end.
type bitReader struct {
	bytes    []byte
	position uint
}

// peek returns at least the next 57 bits.
func (r *bitReader) peek() uint64 {
	at := int(r.position / 8)
	if at+8 <= len(r.bytes) {
		return order.Uint64(r.bytes[at:]) >> (r.position % 8)
	}
	var tail [8]byte
	copy(tail[:], r.bytes[min(at, len(r.bytes)):])
	return order.Uint64(tail[:]) >> (r.position % 8)
}

func (r *bitReader) get(n uint) uint64 {
	if n > 32 {
		return r.get(32) | r.get(n-32)<<32
	}
	v := r.peek() & (1<<n - 1)
	r.position += n
	return v
}

func (r *bitReader) getDelta() uint64 {
	zeros := min(uint(bits.TrailingZeros64(r.peek())), 6)
	r.position += zeros + 1
	length := min(uint(1<<zeros|r.get(zeros)), 64)
	return 1<<(length-1) | r.get(length-1)
}

func (r *bitReader) getRice(k uint) uint64 {
	next := r.peek()
	high := uint(bits.TrailingZeros64(next))
	if high >= riceEscape {
		r.position += riceEscape
		return r.getDelta()
	}
	r.position += high + 1
	if k > 32 {
		return uint64(high)<<k | r.get(k)
	}
	r.position += k
	return uint64(high)<<k | next>>(high+1)&(1<<k-1)
}

func (r *bitReader) overrun() bool { return r.position > 8*uint(len(r.bytes)) }
