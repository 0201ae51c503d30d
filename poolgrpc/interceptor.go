package poolgrpc

import (
	"context"

	"google.golang.org/grpc"

	"github.com/lifeguard-pools/lifeguard/pool"
)

// Config says how calls share the pool. Any field may be nil. Each function runs
// before the call is queued, with the call's context and its full method, such as
// "/shop.Orders/Get".
type Config struct {
	// Key says whose call it is; see [pool.Key].
	Key func(ctx context.Context, method string) string

	// Priority says how urgent the call is; see [pool.AtPriority].
	Priority func(ctx context.Context, method string) pool.Priority

	// Skip leaves the call off the pool: it runs at once and is not counted.
	Skip func(ctx context.Context, method string) bool
}

// UnaryServerInterceptor returns an interceptor that runs unary calls on s. Every
// task gets opts, and then the key and the priority that c gives it.
func UnaryServerInterceptor(s pool.Service, c Config, opts ...pool.Option) grpc.UnaryServerInterceptor {
	return func(ctx context.Context, request any, info *grpc.UnaryServerInfo, handler grpc.UnaryHandler) (reply any, err error) {
		if c.skips(ctx, info.FullMethod) {
			return handler(ctx, request)
		}
		call := &call{handle: func(ctx context.Context) (err error) {
			reply, err = handler(ctx, request)
			return err
		}}
		err = call.do(ctx, s, c.options(ctx, info.FullMethod, info.FullMethod, opts))
		return reply, err
	}
}

// StreamServerInterceptor is [UnaryServerInterceptor] for streams. A stream holds
// its worker until its handler returns.
func StreamServerInterceptor(s pool.Service, c Config, opts ...pool.Option) grpc.StreamServerInterceptor {
	return func(service any, ss grpc.ServerStream, info *grpc.StreamServerInfo, handler grpc.StreamHandler) error {
		ctx, name := ss.Context(), info.FullMethod
		if c.skips(ctx, info.FullMethod) {
			return handler(service, ss)
		}
		if service == nil && info.IsClientStream && info.IsServerStream {
			// This is the server's UnknownServiceHandler. Methods that clients make
			// up would use up the pool's names.
			name = ""
		}
		call := new(call)
		call.handle = func(ctx context.Context) error {
			return handler(service, &stream{ServerStream: ss, ctx: ctx, traffic: &call.traffic})
		}
		return call.do(ctx, s, c.options(ctx, info.FullMethod, name, opts))
	}
}

func (c Config) skips(ctx context.Context, method string) bool {
	return c.Skip != nil && c.Skip(ctx, method)
}

func (c Config) options(ctx context.Context, method, name string, fixed []pool.Option) []pool.Option {
	opts := append([]pool.Option{pool.Named(name)}, fixed...)
	if c.Key != nil {
		opts = append(opts, pool.Key(c.Key(ctx, method)))
	}
	if c.Priority != nil {
		opts = append(opts, pool.AtPriority(c.Priority(ctx, method)))
	}
	return opts
}
