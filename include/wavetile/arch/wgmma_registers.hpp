// The register lists of `wgmma`, one for each supported N. Inline assembly cannot loop, so each is
// the one before it and 16 more. `kind` is the operands' constraint, and `sums` a row of 16x8
// blocks.
#pragma once

// clang-format off
#define WAVETILE_WGMMA_BLOCK(kind, i) kind(sums[i][0]), kind(sums[i][1]), kind(sums[i][2]), kind(sums[i][3])
#define WAVETILE_WGMMA_BLOCKS(kind, i) \
    WAVETILE_WGMMA_BLOCK(kind, (i)), WAVETILE_WGMMA_BLOCK(kind, (i) + 1), \
    WAVETILE_WGMMA_BLOCK(kind, (i) + 2), WAVETILE_WGMMA_BLOCK(kind, (i) + 3)

#define WAVETILE_WGMMA_SUMS_32(kind) WAVETILE_WGMMA_BLOCKS(kind, 0)
#define WAVETILE_WGMMA_SUMS_64(kind) WAVETILE_WGMMA_SUMS_32(kind), WAVETILE_WGMMA_BLOCKS(kind, 4)
#define WAVETILE_WGMMA_SUMS_96(kind) WAVETILE_WGMMA_SUMS_64(kind), WAVETILE_WGMMA_BLOCKS(kind, 8)
#define WAVETILE_WGMMA_SUMS_128(kind) WAVETILE_WGMMA_SUMS_96(kind), WAVETILE_WGMMA_BLOCKS(kind, 12)
#define WAVETILE_WGMMA_SUMS_160(kind) WAVETILE_WGMMA_SUMS_128(kind), WAVETILE_WGMMA_BLOCKS(kind, 16)
#define WAVETILE_WGMMA_SUMS_192(kind) WAVETILE_WGMMA_SUMS_160(kind), WAVETILE_WGMMA_BLOCKS(kind, 20)
#define WAVETILE_WGMMA_SUMS_224(kind) WAVETILE_WGMMA_SUMS_192(kind), WAVETILE_WGMMA_BLOCKS(kind, 24)
#define WAVETILE_WGMMA_SUMS_256(kind) WAVETILE_WGMMA_SUMS_224(kind), WAVETILE_WGMMA_BLOCKS(kind, 28)

#define WAVETILE_WGMMA_NAMES_32 \
    "%0,%1,%2,%3,%4,%5,%6,%7,%8,%9,%10,%11,%12,%13,%14,%15"
#define WAVETILE_WGMMA_NAMES_64 WAVETILE_WGMMA_NAMES_32 \
    ",%16,%17,%18,%19,%20,%21,%22,%23,%24,%25,%26,%27,%28,%29,%30,%31"
#define WAVETILE_WGMMA_NAMES_96 WAVETILE_WGMMA_NAMES_64 \
    ",%32,%33,%34,%35,%36,%37,%38,%39,%40,%41,%42,%43,%44,%45,%46,%47"
#define WAVETILE_WGMMA_NAMES_128 WAVETILE_WGMMA_NAMES_96 \
    ",%48,%49,%50,%51,%52,%53,%54,%55,%56,%57,%58,%59,%60,%61,%62,%63"
#define WAVETILE_WGMMA_NAMES_160 WAVETILE_WGMMA_NAMES_128 \
    ",%64,%65,%66,%67,%68,%69,%70,%71,%72,%73,%74,%75,%76,%77,%78,%79"
#define WAVETILE_WGMMA_NAMES_192 WAVETILE_WGMMA_NAMES_160 \
    ",%80,%81,%82,%83,%84,%85,%86,%87,%88,%89,%90,%91,%92,%93,%94,%95"
#define WAVETILE_WGMMA_NAMES_224 WAVETILE_WGMMA_NAMES_192 \
    ",%96,%97,%98,%99,%100,%101,%102,%103,%104,%105,%106,%107,%108,%109,%110,%111"
#define WAVETILE_WGMMA_NAMES_256 WAVETILE_WGMMA_NAMES_224 \
    ",%112,%113,%114,%115,%116,%117,%118,%119,%120,%121,%122,%123,%124,%125,%126,%127"

/// Calls `each(N, a, b, keep, transpose_a, transpose_b)`, with the names of the operands that follow
/// the sums.
#define WAVETILE_WGMMA_FOR_EACH_N(each) \
    each(32, "%16", "%17", "%18", "%19", "%20") \
    each(64, "%32", "%33", "%34", "%35", "%36") \
    each(96, "%48", "%49", "%50", "%51", "%52") \
    each(128, "%64", "%65", "%66", "%67", "%68") \
    each(160, "%80", "%81", "%82", "%83", "%84") \
    each(192, "%96", "%97", "%98", "%99", "%100") \
    each(224, "%112", "%113", "%114", "%115", "%116") \
    each(256, "%128", "%129", "%130", "%131", "%132")
// clang-format on
