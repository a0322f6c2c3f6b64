// A kernel that the library lacks: GEMM, row softmax, GEMM. The scores never reach global memory.
#include <cmath>
#include <wavetile/tiles.hpp>

#include "support.hpp"

constexpr int head = 64, queries_per_block = 64, keys_per_step = 32;

// output = softmax(scale * queries * transpose(keys)) * values. All have `head` columns.
struct Heads {
    wt::GlobalMatrix queries, keys, transposed_values;
    wt::OutputMatrix<wt::f16> output;
    float scale;
};

template <wt::Target target>
struct Attention {
    using Arguments = Heads;
    using Instruction = wt::MatrixCoreFor<target, wt::f16>;
    // A wave has whole rows, so the softmax needs no other wave.
    static constexpr int lanes = Instruction::wave_size, wave_rows = Instruction::m;
    static constexpr int threads = queries_per_block / wave_rows * lanes;

    template <int rows, int columns, wt::MatrixOrder order = wt::MatrixOrder::row_major>
    using Loader = wt::TileLoader<wt::f16, wt::CopyPlan{.rows = rows,
                                                        .columns = columns,
                                                        .threads = threads,
                                                        .wave_size = lanes,
                                                        .order = order,
                                                        .vector = 4}>;
    using Queries = Loader<queries_per_block, head>;
    using Keys = Loader<keys_per_step, head>;
    using Values = Loader<head, keys_per_step, wt::MatrixOrder::column_major>;
    using Weights = wt::OperandTile<wt::f16, queries_per_block, keys_per_step>;
    static constexpr int keys_at = Queries::Lds::bytes, values_at = keys_at + Keys::Lds::bytes,
                         weights_at = values_at + Values::Lds::bytes;
    static constexpr int lds_bytes = weights_at + Weights::bytes;

    /// What the keys so far give. The output and the totals are relative to the largest scores.
    struct Progress {
        using Rows = wt::RowValues<Instruction, wave_rows>;
        Rows largest = Rows::filled(-__builtin_inff());
        Rows totals = Rows::zeros();
        wt::SumTile<Instruction, wave_rows, head> output = decltype(output)::zeros();

        /// Gives the scores' weights, and rescales what has been summed to match them.
        WAVETILE_DEVICE auto weigh(const auto& scores) {
            const auto larger = [](float a, float b) { return wt::max(a, b); };
            const auto relative = [](float a, float top) { return wt::arch::exponential(a - top); };
            const auto plus = [](float a, float b) { return a + b; };
            const auto times = [](float a, float b) { return a * b; };

            const Rows top = wt::map_tiles(larger, largest, wt::reduce_rows(scores, larger));
            const Rows shrinkage = wt::map_tiles(relative, largest, top);
            const auto weights = wt::map_tiles(relative, scores, top);
            largest = top;
            totals = wt::map_tiles(plus, wt::map_tiles(times, totals, shrinkage),
                                   wt::reduce_rows(weights, plus));
            output = wt::map_tiles(times, output, shrinkage);
            return weights;
        }
    };

    WAVETILE_DEVICE static void run(const Heads& heads, wt::Byte* lds) {
        const int first_query = wt::arch::block_index() * queries_per_block;
        const int wave_row = wt::arch::wave_index<lanes>() * wave_rows;
        const typename Queries::Lds query_tile(lds);
        const typename Keys::Lds key_tile(lds + keys_at);
        const typename Values::Lds value_tile(lds + values_at);
        const auto weight_tile = Weights(lds + weights_at).template rows_from<wave_rows>(wave_row);

        Queries queries(heads.queries, first_query);
        Values values(heads.transposed_values, 0);
        queries.load(0);
        queries.store_to(query_tile);

        Progress progress;
        for (int first_key = 0; first_key < heads.keys.map.rows(); first_key += keys_per_step) {
            Keys keys(heads.keys, first_key);
            keys.load(0);
            values.load(first_key / keys_per_step);
            keys.store_to(key_tile);
            values.store_to(value_tile);
            wt::arch::block_barrier();

            auto scores = wt::SumTile<Instruction, wave_rows, keys_per_step>::zeros();
            wt::multiply_add(scores, query_tile.template rows_from<wave_rows>(wave_row), key_tile);
            scores.update([&](int /*query*/, int key, float score) {
                return first_key + key < heads.keys.map.rows() ? score * heads.scale
                                                               : -__builtin_inff();
            });
            wt::store_sums(progress.weigh(scores), weight_tile);
            wt::arch::wave_barrier();
            wt::multiply_add(progress.output, weight_tile, value_tile);
            wt::arch::block_barrier();
        }
        const auto divided = [](float sum, float total) { return sum / total; };
        wt::store_sums(wt::map_tiles(divided, progress.output, progress.totals), heads.output,
                       first_query + wave_row, 0);
    }
};

int main() {
    constexpr int query_count = 100, key_count = 75;
    constexpr float scale = 0.5F;
    const Tensor q(query_count * head), k(key_count * head), v(key_count * head),
        o(query_count * head);
    const auto of_queries = wt::packed(query_count, head), of_keys = wt::packed(key_count, head);
    const Heads heads{
        .queries = wt::global_matrix(q.data(), of_queries),
        .keys = wt::global_matrix(k.data(), of_keys),
        .transposed_values = wt::global_matrix(v.data(), of_keys | wt::permute<1, 0>()),
        .output = wt::output_matrix(o.data(), of_queries),
        .scale = scale};
    require(wt::launch<Attention>(heads, wt::ceil_div(query_count, queries_per_block)));

    const auto queries = q.on_host(), keys = k.on_host(), values = v.on_host(),
               output = o.on_host();
    int wrong = 0;
    for (int query = 0; query < query_count; ++query) {
        std::vector<double> sums(head);
        double total = 0;
        for (int key = 0; key < key_count; ++key) {
            double score = 0;
            for (int i = 0; i < head; ++i) {
                score += double{queries[query * head + i]} * keys[key * head + i];
            }
            total += std::exp(scale * score);
            for (int i = 0; i < head; ++i) {
                sums[i] += std::exp(scale * score) * values[key * head + i];
            }
        }
        // The weights and the output are each rounded to 11 bits, and no value is above 1.
        for (int i = 0; i < head; ++i) {
            wrong += std::abs(output[query * head + i] - sums[i] / total) <= 0x1p-10 ? 0 : 1;
        }
    }
    std::cout << wrong << " of " << output.size() << " outputs are wrong\n";
    return wrong == 0 ? 0 : 1;
}
