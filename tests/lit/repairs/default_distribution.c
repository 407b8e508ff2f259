// dist_schedule(static, 128) deals chunks of 128 to the teams in turn, also with a reduction.
// RUN: %build-offload && %run
#include <omp.h>
#include <stdio.h>
int main(void) {
  int team[1024], sum = 0, bad = 0, teams = 0;
#pragma omp target teams distribute parallel for num_teams(2) thread_limit(128) \
    dist_schedule(static, 128) reduction(+ : sum) map(from : team, teams)
  for (int i = 0; i < 1024; i++) {
    team[i] = omp_get_team_num(), sum++;
    if (i == 0) teams = omp_get_num_teams();
  }
  for (int i = 0; i < 1024; i++) bad += team[i] != i / 128 % teams;
  printf("%d iterations in the wrong team\n", bad);
  return bad || sum != 1024;
}
