"""Turns a kernel's demangled symbol into a name to read.

An instance is spelt as by `name_of` in op/instance/instance_name.hpp, from the integers that
`visit_fields` in kernel/instance_fields.hpp puts in its type.
"""

import re

# Eight for the tiling, seven each for A, B and the output, and eight more.
INSTANCE_FIELDS = 8 + 3 * 7 + 8
BUILT_IN_NUMBERS = {"float": "f32", "double": "f64", "signed char": "i8", "int": "i32"}


def split_template(text: str) -> tuple[str, list[str]]:
    """Gives "A" and ["B<C, D>", "E"] for "A<B<C, D>, E>", and drops what follows."""
    name, _, rest = text.partition("<")
    arguments = []
    depth = start = 0
    for position, character in enumerate(rest):
        if depth == 0 and character in ",>":
            arguments.append(rest[start:position].strip())
            start = position + 1
            if character == ">":
                break
        else:
            depth += (character in "<({[") - (character in ">)}]")
    return name, arguments


def number_name(number: str) -> str:
    if narrow := re.fullmatch(r"NarrowFloat<(\w+)Format>", number):
        return narrow[1].lower().replace("fnuz", "_fnuz")
    return BUILT_IN_NUMBERS.get(number, number)


def types_name(input_type: str, extras: str) -> str:
    _, (_, _, output_type, *_) = split_template(extras)
    types = number_name(input_type)
    return (
        types if output_type == input_type else f"{types}_to_{number_name(output_type)}"
    )


def depthwise_name(input_type: str, extras: str, fields: list[int]) -> str:
    _, m, n, k, *_, taps_down, taps_across, stride = fields
    types = types_name(input_type, extras)
    return f"depthwise_fma_{types}_{m}x{n}x{k}_t{taps_down}x{taps_across}_u{stride}"


def staged_name(instruction: str, extras: str, fields: list[int]) -> str:
    multiply, (input_type, *_) = split_template(instruction)
    types = types_name(input_type, extras)
    _, m, n, k, waves_m, waves_n, stages, _ = fields[:8]
    a, b, output = fields[8:15], fields[15:22], fields[22:29]
    accesses = "".join(
        f"{sides[order]}{vector}"
        for sides, (order, vector, *_) in (("km", a), ("kn", b), ("nm", output))
    )
    _, _, is_far, *_ = a
    name = f"staged_{multiply.lower()}_{types}_{m}x{n}x{k}_w{waves_m}x{waves_n}"
    name += f"_s{stages}" if stages > 1 else ""
    return f"{name}_{accesses}{'_far' if is_far else ''}"


def kernel_type_name(kernel: str) -> str:
    template, arguments = split_template(kernel)
    if template == "GroupedGemmKernel" and arguments:
        return kernel_type_name(arguments[0])
    spell = {"StagedGemmOf": staged_name, "DepthwiseOf": depthwise_name}.get(template)
    if spell and len(arguments) == 2 + INSTANCE_FIELDS:
        first, extras, *fields = arguments
        return spell(first, extras, [int(field) for field in fields])
    return template


def readable_name(demangled: str) -> str:
    unqualified = re.sub(r"(\w+|\(anonymous namespace\))::", "", demangled)
    function, arguments = split_template(unqualified.removeprefix("void "))
    if demangled.startswith("void wavetile::detail::arch::entry<"):
        return kernel_type_name(arguments[0])
    return function.partition("(")[0]
