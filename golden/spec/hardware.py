"""The sizes at which a kernel changes its ways."""

from dataclasses import dataclass

BLOCK, VECTOR = 32, 256  # bytes of a copy block, which is also C0, and of a vector register
FIELD_LIMITS = (255, 4095, 65535)  # of 8-, 12- and 16-bit instruction fields
_OTHER_COUNTS = (63, 511, 32767, *(2**power for power in range(3, 16)))  # load limits of a convolution; 16 is a fractal
_BYTES = (BLOCK, VECTOR, 255 * BLOCK, 255 * VECTOR, 65535, 4095 * BLOCK)
_MOST_BUFFERS = 16
LEAST_BUFFER = _MOST_BUFFERS * VECTOR  # so that each tile holds a register


@dataclass(frozen=True)
class Hardware:
    buffer: int
    cores: tuple[int, ...]

    def counts(self) -> list[int]:
        """Boundaries in elements, whatever the dtype, each with its neighbours."""
        around_cores = (2 * cores + 1 for cores in self.cores)
        return sorted({*around_cores, *_around((*FIELD_LIMITS, *_OTHER_COUNTS, *self.cores))})

    def lengths(self, bits: int) -> list[int]:
        """Boundaries in bytes, as elements of this width."""
        return sorted(_around([max(size * 8 // bits, 2) for size in _BYTES]))

    def tiles(self, bits: int) -> list[int]:
        """Kernels split the buffer among a private number of tiles, so every small number is tried."""
        return [self.buffer // parts // BLOCK * BLOCK * 8 // bits for parts in range(1, _MOST_BUFFERS + 1)]

    def tile_lengths(self, bits: int) -> list[int]:
        tiles = self.tiles(bits)
        return sorted({*_around(tiles[:4]), *tiles, *(tile + 1 for tile in tiles)})


def _around(boundaries: tuple[int, ...] | list[int]) -> set[int]:
    return {value for boundary in boundaries for value in (boundary - 1, boundary, boundary + 1, 2 * boundary)}
