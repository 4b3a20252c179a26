// Plays the game until a person does.
#pragma once

// Sets the orders of a `world`.
void autopilot_decide(void *world);
