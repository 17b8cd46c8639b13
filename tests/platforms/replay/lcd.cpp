#include "replay.hpp"

namespace replay {
namespace {

void replay_distance(Case& input) {
  const verikern_vector weights = input.get_vector("weights");
  double distance = 0;
  input.call(verikern_lcd_distance, input.get_matrix("points"),
             weights.size == 0 ? nullptr : &weights, input.get_real("b_max"), &distance);
  print_real("distance", distance);
}

void replay_objective(Case& input) {
  const verikern_matrix points = input.get_matrix("free_points");
  double distance = 0;
  double* gradient = nullptr;
  input.call(verikern_lcd_objective, points, input.get_integer("num_points"),
             input.get_real("b_max"), &distance, &gradient);
  print_real("distance", distance);
  print_reals("gradient", gradient, points.rows * points.cols);
  verikern_free(gradient);
}

void replay_lowest_known(Case& input) {
  verikern_lcd_samples samples;
  input.call(verikern_gaussian_lcd_samples, input.get_integer("dim"),
             input.get_integer("num_points"), nullptr, &samples);
  print_real("lowest", samples.distance_before_whitening);
  verikern_lcd_samples_free(&samples);
}

const Registration lcd_registration{{"lcd.distance", replay_distance},
                                    {"lcd.objective", replay_objective},
                                    {"lcd.lowest_known", replay_lowest_known}};

}  // namespace
}  // namespace replay
