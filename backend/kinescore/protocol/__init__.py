"""The forms that a study gives its tasks with: kinescore's own, or the site's."""
