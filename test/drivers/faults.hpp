// What the faulty driver can get wrong. Its `layout` and `algo` arguments take these numbers.
#pragma once

namespace wavetile::test {

enum class Fault { none, wrong_element, nan, unwritten_element, failed_launch, race };

}  // namespace wavetile::test
