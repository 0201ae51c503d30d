package poolgrpc_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	"google.golang.org/grpc"
	"google.golang.org/grpc/health"
	healthpb "google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	"github.com/lifeguard-pools/lifeguard/pool"
	"github.com/lifeguard-pools/lifeguard/poolgrpc"
)

func Example() {
	ctx := context.Background()
	p, err := pool.New("rpc", pool.Standard(100))
	if err != nil {
		log.Fatal(err)
	}
	server := grpc.NewServer(
		grpc.ChainUnaryInterceptor(poolgrpc.UnaryServerInterceptor(p, poolgrpc.Config{})),
		grpc.ChainStreamInterceptor(poolgrpc.StreamServerInterceptor(p, poolgrpc.Config{})),
	)
	healthpb.RegisterHealthServer(server, health.NewServer())
	conn, stop := connect(server)
	defer stop()
	check := func(service string) {
		_, err := healthpb.NewHealthClient(conn).Check(ctx, &healthpb.HealthCheckRequest{Service: service})
		fmt.Println(status.Code(err))
	}

	check("")
	check("no such service")
	if err := p.LimitName(healthpb.Health_Check_FullMethodName, 0); err != nil {
		fmt.Println(err)
	}
	check("")
	if err := p.Shutdown(ctx); err != nil {
		fmt.Println(err)
	}
	check("")

	task := p.Stats().Tasks[0]
	fmt.Println(task.Name, "succeeded", task.Succeeded, "failed", task.Failed, "rejected", task.Rejected)
	// Output:
	// OK
	// NotFound
	// ResourceExhausted
	// Unavailable
	// /grpc.health.v1.Health/Check succeeded 2 failed 0 rejected 2
}

func ExampleConfig() {
	p, err := pool.New("rpc", pool.Standard(100))
	if err != nil {
		log.Fatal(err)
	}
	defer p.ShutdownNow()
	c := poolgrpc.Config{
		Key: func(ctx context.Context, _ string) string {
			return strings.Join(metadata.ValueFromIncomingContext(ctx, "tenant"), ",")
		},
		Priority: func(_ context.Context, method string) pool.Priority {
			if strings.HasSuffix(method, "/List") {
				return pool.Low
			}
			return pool.Normal
		},
		Skip: func(_ context.Context, method string) bool { return method == healthpb.Health_Check_FullMethodName },
	}
	show := func(ctx context.Context, request any, info *grpc.UnaryServerInfo, next grpc.UnaryHandler) (any, error) {
		if task, ok := pool.TaskOf(ctx); ok {
			fmt.Println(task.Name, "for", task.Key, "at", task.Priority)
		} else {
			fmt.Println(info.FullMethod, "off the pool")
		}
		return next(ctx, request)
	}
	server := grpc.NewServer(grpc.ChainUnaryInterceptor(poolgrpc.UnaryServerInterceptor(p, c), show))
	healthpb.RegisterHealthServer(server, health.NewServer())
	conn, stop := connect(server)
	defer stop()

	ctx, client := metadata.AppendToOutgoingContext(context.Background(), "tenant", "acme"), healthpb.NewHealthClient(conn)
	if _, err := client.List(ctx, &healthpb.HealthListRequest{}); err != nil {
		fmt.Println(err)
	}
	if _, err := client.Check(ctx, &healthpb.HealthCheckRequest{}); err != nil {
		fmt.Println(err)
	}
	// Output:
	// /grpc.health.v1.Health/List for acme at low
	// /grpc.health.v1.Health/Check off the pool
}
