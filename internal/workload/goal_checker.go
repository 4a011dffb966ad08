package workload

import "context"

// A GoalChecker is a Workload that knows, without simulating a chip, whether ideal weights meet its goal.
type GoalChecker interface {
	IsGoalReachable(ctx context.Context) (bool, error)
}
