// Something worked out once for each group of a tensor, for definitions to look up.
#pragma once

#include <memory>

#include "wavetile/reference/definition.hpp"

namespace wavetile::reference::detail {

/// The elements that differ from `origin` only on the axes where `extent` is longer than 1.
struct Members {
    Position origin;
    TensorShape extent;

    Long size() const { return extent.size(); }

    template <class Visit>
    void for_each(const Visit& visit) const {
        for_each_position(extent, 0, size(), [&](Position position) {
            for (int axis = 0; axis < extent.rank; ++axis) position[axis] += origin[axis];
            visit(position);
        });
    }
};

/// Copies share their rows.
template <class Row>
class GroupTable {
public:
    /// `row_of(members)` is called from several threads.
    template <class RowOf>
    GroupTable(const TensorShape& shape, AxisSet axes, const RowOf& row_of)
        : groups_(shape.reduced(axes)), rows_(std::make_shared<std::vector<Row>>(groups_.size())) {
        const TensorShape extent = shape.reduced(axes.others(shape.rank));
        const Chunks chunks(groups_.size(), extent.size() * formula_cost);
        chunks.for_each([&](const Chunk& chunk) {
            for_each_position(groups_, chunk.begin, chunk.end, [&](const Position& origin) {
                (*rows_)[offset_in(groups_, origin)] = row_of(Members{origin, extent});
            });
        });
    }

    /// Of the group that has this element.
    const Row& operator[](const Position& position) const {
        return (*rows_)[offset_in(groups_, position)];
    }

private:
    TensorShape groups_;
    std::shared_ptr<std::vector<Row>> rows_;
};

/// Of `term(position)` over a group, each of which may have a few roundings of its own.
template <class Term>
Estimate sum_of(const Members& members, const Term& term) {
    double sum = 0;
    double magnitude = 0;
    members.for_each([&](const Position& position) {
        const double value = term(position);
        sum += value;
        magnitude += std::abs(value);
    });
    return {sum, summing_error(members.size()) * magnitude + least_float};
}

/// An output that has an element for each group.
inline Definition tabulated(const TensorShape& shape, const GroupTable<Estimate>& table) {
    return {shape, [table](const Position& at) { return table[at]; }};
}

}  // namespace wavetile::reference::detail
