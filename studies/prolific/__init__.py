"""Running a study on Prolific. Evenhand reads from it and makes drafts; it moves no money."""
