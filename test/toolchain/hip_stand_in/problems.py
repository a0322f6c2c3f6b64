"""The problems that each driver is given, and the GEMMs that they are by definition."""

from dataclasses import dataclass

ELEMENT_BYTES = {"f16": 2, "f32": 4}


@dataclass(frozen=True)
class Operand:
    # No two tensors of a problem have the same size, so this tells their buffers apart.
    bytes: int
    # Its extent along the side that is not summed over.
    rows: int


@dataclass(frozen=True)
class Problem:
    title: str
    # The driver's layout and algorithm.
    variant: tuple[int, int]
    sizes: tuple[int, ...]
    number_type: str
    operands: tuple[Operand, Operand]
    reduction: int
    output_bytes: int
    is_split: bool = False

    def command_line(self, verify: int) -> list[str]:
        ones, log, repeat = 1, 0, 1
        numbers = (*self.variant, verify, ones, log, repeat, *self.sizes)
        return [*map(str, numbers), "--type", self.number_type]


def gemm(title: str, layout: int, number_type: str, m: int, n: int, k: int) -> Problem:
    width = ELEMENT_BYTES[number_type]
    operands = Operand(m * k * width, m), Operand(n * k * width, n)
    return Problem(
        title, (layout, layout), (m, n, k), number_type, operands, k, m * n * width
    )


@dataclass(frozen=True)
class Convolution:
    """With a 3x3 filter, unit strides and a border of one, which keep the image's size."""

    images: int
    filters: int
    channels: int
    height: int
    width: int

    def problem(
        self,
        title: str,
        direction: str,
        variant: tuple[int, int],
        number_type: str,
        desired_grid_size: int | None = None,
    ) -> Problem:
        taps = 9
        pixels = self.images * self.height * self.width
        patch = taps * self.channels
        width = ELEMENT_BYTES[number_type]
        image = pixels * self.channels * width
        weights = self.filters * patch * width
        features = pixels * self.filters * width
        operands, reduction, output_bytes = {
            "forward": (
                (Operand(image, pixels), Operand(weights, self.filters)),
                patch,
                features,
            ),
            "data": (
                (Operand(features, pixels), Operand(weights, self.channels)),
                taps * self.filters,
                image,
            ),
            "weight": (
                (Operand(features, self.filters), Operand(image, patch)),
                pixels,
                self.filters * patch * ELEMENT_BYTES["f32"],
            ),
        }[direction]
        sizes = [self.images, self.filters, self.channels, 3, 3]
        sizes += [self.height, self.width] + [1] * 8
        if desired_grid_size is not None:
            sizes.append(desired_grid_size)
        return Problem(
            title,
            variant,
            tuple(sizes),
            number_type,
            operands,
            reduction,
            output_bytes,
            is_split=desired_grid_size is not None,
        )


ALIGNED = Convolution(images=2, filters=128, channels=32, height=14, width=16)
ODD = Convolution(images=3, filters=37, channels=13, height=11, width=9)

FORWARD = [
    ALIGNED.problem("aligned", "forward", (1, 5), "f16"),
    ODD.problem("odd", "forward", (0, 4), "f32"),
]

# Each driver's last problem is small, since it is also verified.
PROBLEMS = {
    "conv_fwd_driver_online": FORWARD,
    "conv_fwd_driver_offline": [
        ALIGNED.problem("without matrix cores", "forward", (1, 1), "f16"),
        *FORWARD,
    ],
    "conv_bwd_driver_offline": [
        ALIGNED.problem("aligned", "data", (1, 1), "f16"),
        ODD.problem("odd", "data", (1, 0), "f32"),
    ],
    # The only driver that splits a reduction.
    "conv_wrw_driver_offline": [
        ALIGNED.problem("aligned", "weight", (1, 1), "f16"),
        ALIGNED.problem("split", "weight", (1, 3), "f16", desired_grid_size=120),
        ODD.problem("odd and split", "weight", (0, 2), "f32", desired_grid_size=8),
    ],
    "gemm_driver_offline": [
        gemm("aligned", 1, "f16", 256, 384, 512),
        gemm("odd, with C transposed", 6, "f32", 131, 77, 53),
        gemm("odd", 0, "f16", 45, 67, 29),
    ],
}
