package graph

import "slices"

// walkBreadthFirst calls visit for each module that is reachable from the roots without passing through one that satisfies skip.
// from is the index of the importer through which the module is first reached, or -1 for a root.
func (g *Graph) walkBreadthFirst(skip func(index int) bool, visit func(index, from int)) {
	seen := make([]bool, len(g.Modules))
	var queue []int
	enqueue := func(index, from int) {
		if !seen[index] && !skip(index) {
			seen[index] = true
			queue = append(queue, index)
			visit(index, from)
		}
	}
	for _, root := range g.Roots {
		enqueue(root, -1)
	}
	for ; len(queue) > 0; queue = queue[1:] {
		for _, edge := range g.Modules[queue[0]].Imports {
			enqueue(edge.Module, queue[0])
		}
	}
}

// buildTree sets the Parent, children and Total of each module.
func (g *Graph) buildTree() {
	var order []*Module
	g.walkBreadthFirst(func(int) bool { return false }, func(index, from int) {
		order = append(order, g.Modules[index])
		g.Modules[index].Parent = from
		if from >= 0 {
			g.Modules[from].children = append(g.Modules[from].children, index)
		}
	})
	for _, module := range slices.Backward(order) {
		module.Total += module.Self
		if module.Parent >= 0 {
			g.Modules[module.Parent].Total += module.Total
		}
	}
}

// findCycles returns the strongly connected components that have a cycle, by Tarjan's algorithm.
func (g *Graph) findCycles() [][]int {
	cycles := [][]int{}
	// stackDepth is 0 for an unvisited module, its 1-based position while it is on the stack, and finished afterwards.
	stackDepth := make([]int, len(g.Modules))
	finished := len(g.Modules) + 1
	var stack []int
	var visit func(index int) (lowest int)
	visit = func(index int) (lowest int) {
		if stackDepth[index] != 0 {
			return stackDepth[index]
		}
		stack = append(stack, index)
		stackDepth[index] = len(stack)
		lowest = finished
		for _, edge := range g.Modules[index].Imports {
			lowest = min(lowest, visit(edge.Module))
		}
		if lowest < stackDepth[index] {
			return lowest
		}
		members := stack[stackDepth[index]-1:]
		stack = stack[:stackDepth[index]-1]
		if lowest == stackDepth[index] {
			cycles = append(cycles, slices.Clone(members))
		}
		for _, member := range members {
			stackDepth[member] = finished
		}
		return finished
	}
	for index := range g.Modules {
		visit(index)
	}
	return cycles
}
