package specs

import . "github.com/onsi/ginkgo/v2"

var _ = DescribeTable("worker_threads", matchesNode, expectOutput(`import { markAsUncloneable } from 'node:worker_threads';`),
	Entry("rejects cloning an object that is marked as uncloneable", `
		const marked = {};
		markAsUncloneable(marked);
		log(await captureError(() => structuredClone({ marked })));`,
		`25: Cannot clone object of unsupported type.`),
)
