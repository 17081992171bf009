{% macro growth_outputs() %}
    {{ return({
        'results': [
            'growth_accuracy',
            'growth_backtests',
            'growth_demand',
            'growth_forecasts',
            'growth_history',
            'growth_importances',
            'growth_ledger',
            'growth_models',
            'growth_overlays',
            'growth_reliability',
            'growth_scores',
        ],
        'maps': ['growth_maps'],
        'metrics': ['growth_metrics'],
        'ledgers': ['growth_ledger'],
        'functions': [growth_functions],
    }) }}
{% endmacro %}
