package kernel

import (
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

// adviseHuge asks for huge pages under a large buffer that is not yet touched. They spare
// most page faults, and the misses that walking down a matrix's columns causes.
func adviseHuge[T float64 | int](buffer []T) {
	const hugePage = 2 << 20
	if size := len(buffer) * int(unsafe.Sizeof(buffer[0])); size >= 2*hugePage {
		bytes := unsafe.Slice((*byte)(unsafe.Pointer(&buffer[0])), size&^(os.Getpagesize()-1))
		_ = unix.Madvise(bytes, unix.MADV_HUGEPAGE) // it is only advice
	}
}
