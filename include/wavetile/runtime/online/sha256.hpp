// SHA-256, as FIPS 180-4 defines it. It names cache entries and shows whether they are whole.
#pragma once

#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <string>
#include <string_view>

namespace wavetile::detail::compilation {

class Sha256 {
public:
    static constexpr std::size_t digits = 64;

    /// In lower-case hexadecimal.
    static std::string of(std::string_view message) {
        State state = constants().start;
        const std::size_t whole = message.size() / block_bytes * block_bytes;
        absorb(state, message.substr(0, whole));

        std::string tail(message.substr(whole));
        tail += '\x80';
        while (tail.size() % block_bytes != block_bytes - 8) tail += '\0';
        const std::uint64_t bits = std::uint64_t{message.size()} * 8;
        for (int shift = 56; shift >= 0; shift -= 8) tail += static_cast<char>(bits >> shift);
        absorb(state, tail);

        std::string digest;
        for (const std::uint32_t word : state) {
            for (int shift = 28; shift >= 0; shift -= 4) {
                digest += "0123456789abcdef"[word >> shift & 15];
            }
        }
        return digest;
    }

private:
    static constexpr std::size_t block_bytes = 64;
    static constexpr int rounds = 64;
    using State = std::array<std::uint32_t, 8>;

    struct Constants {
        State start;
        std::array<std::uint32_t, rounds> of_round;
    };

    /// They are the first 32 bits of the fractions of the first primes' square and cube roots.
    static const Constants& constants() {
        static const Constants table = [] {
            const auto fraction = [](double root) {
                return static_cast<std::uint32_t>(std::ldexp(root - std::floor(root), 32));
            };
            Constants made{};
            for (int number = 2, found = 0; found < rounds; ++number) {
                int factor = 2;
                while (number % factor != 0) ++factor;
                if (factor != number) continue;
                if (found < 8) made.start[found] = fraction(std::sqrt(number));
                made.of_round[found++] = fraction(std::cbrt(number));
            }
            return made;
        }();
        return table;
    }

    static void absorb(State& state, std::string_view blocks) {
        for (; !blocks.empty(); blocks.remove_prefix(block_bytes)) compress(state, blocks);
    }

    static void compress(State& state, std::string_view block) {
        std::uint32_t words[rounds] = {};
        for (std::size_t i = 0; i < block_bytes; ++i) {
            words[i / 4] = words[i / 4] << 8 | static_cast<unsigned char>(block[i]);
        }
        for (int i = 16; i < rounds; ++i) {
            const std::uint32_t early = words[i - 15];
            const std::uint32_t late = words[i - 2];
            words[i] = words[i - 16] + (std::rotr(early, 7) ^ std::rotr(early, 18) ^ early >> 3) +
                       words[i - 7] + (std::rotr(late, 17) ^ std::rotr(late, 19) ^ late >> 10);
        }
        const std::uint32_t* of_round = constants().of_round.data();
        // The standard's own names.
        auto [a, b, c, d, e, f, g, h] = state;
        for (int i = 0; i < rounds; ++i) {
            const std::uint32_t first = h +
                                        (std::rotr(e, 6) ^ std::rotr(e, 11) ^ std::rotr(e, 25)) +
                                        ((e & f) ^ (~e & g)) + of_round[i] + words[i];
            const std::uint32_t second = (std::rotr(a, 2) ^ std::rotr(a, 13) ^ std::rotr(a, 22)) +
                                         ((a & b) ^ (a & c) ^ (b & c));
            h = g, g = f, f = e, e = d + first;
            d = c, c = b, b = a, a = first + second;
        }
        const State added{a, b, c, d, e, f, g, h};
        for (std::size_t i = 0; i < state.size(); ++i) state[i] += added[i];
    }
};

/// The digest of a list of texts. Each is preceded by its length, so no two lists read alike.
class ListDigest {
public:
    ListDigest& add(std::string_view text) {
        joined_.append(std::to_string(text.size())).append(":").append(text);
        return *this;
    }
    std::string finish() const { return Sha256::of(joined_); }

private:
    std::string joined_;
};

}  // namespace wavetile::detail::compilation
